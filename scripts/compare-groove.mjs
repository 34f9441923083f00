// Runs the WebAssembly build of examples/groove.c, and compares its samples with those of the native build.
//
//   node scripts/compare-groove.mjs groove.wasm groove
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { openSync, readFileSync } from 'node:fs';
import { WASI } from 'node:wasi';

// The builds round differently. The first stroke, a kick, shows only that. The collisions of the snare's wires
// amplify it to about -40 dB of the whole bar, as they also do between two CPU levels.
const RANGES = [
  { name: 'the first stroke', sampleCount: 24000, maxErrorDb: -80 },
  { name: 'the whole bar', sampleCount: Infinity, maxErrorDb: -35 },
];

const [wasmPath, nativePath] = process.argv.slice(2);
const outputPath = `${wasmPath}.raw`;
const wasi = new WASI({ version: 'preview1', stdout: openSync(outputPath, 'w') });
const { instance } = await WebAssembly.instantiate(readFileSync(wasmPath), { wasi_snapshot_preview1: wasi.wasiImport });
wasi.start(instance);

const parseFloats = (bytes) => new Float32Array(Uint8Array.from(bytes).buffer);
const computeEnergy = (samples) => samples.reduce((sum, sample) => sum + sample * sample, 0);
const samples = parseFloats(readFileSync(outputPath));
const expected = parseFloats(execFileSync(nativePath));
assert.equal(samples.length, expected.length);
for (const { name, sampleCount, maxErrorDb } of RANGES) {
  const range = expected.slice(0, sampleCount);
  const errorDb = 10 * Math.log10(computeEnergy(range.map((sample, i) => samples[i] - sample)) / computeEnergy(range));
  assert.ok(errorDb <= maxErrorDb, `${name} differs by ${errorDb.toFixed(1)} dB; the maximum is ${maxErrorDb} dB`);
}
