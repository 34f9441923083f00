// Times are in hops from the start of the recording.
#include "tools/fit/segmentation.h"

#include <math.h>

constexpr int MIN_STROKE_HOPS = 8;
constexpr int LOOKBACK_HOPS = 6;    // an attack is compared with this many preceding hops
constexpr int TRANSIENT_HOPS = 4;   // a click ends within this many hops of its attack
constexpr int SUSTAIN_END_HOP = 10; // a drum rings for at least this many
constexpr int MIN_NOISE_HOPS = 10;
constexpr int MAX_NOISE_HOPS = 100;

// The energy in each hop.
typedef struct EnergyCurve {
  int hop_count;
  float energy[RECORDING_MAX_S * FIT_RATE_HZ / HOP_FRAMES];
} EnergyCurve;

// The energy of the signal, and of its first difference, which separates an attack from a ringing note.
enum { CURVE_LEVEL, CURVE_SLOPE, CURVE_COUNT };

static void measure_energy_curves(EnergyCurve curves[CURVE_COUNT], Clip recording) {
  const int hop_count = (int)MIN(recording.frame_count / HOP_FRAMES, (long)COUNT_OF(curves->energy));
  curves[CURVE_LEVEL] = curves[CURVE_SLOPE] = (EnergyCurve){.hop_count = hop_count};
  for (long i = 0; i < (long)hop_count * HOP_FRAMES; i++) {
    const float sample = recording.samples[i];
    const float slope = sample - clip_get_sample(recording, i - 1);
    curves[CURVE_LEVEL].energy[i / HOP_FRAMES] += sample * sample;
    curves[CURVE_SLOPE].energy[i / HOP_FRAMES] += slope * slope;
  }
}

static double find_max_energy(const EnergyCurve *curve, int start_hop, int end_hop) {
  double max_energy = 0;
  for (int hop = MAX(0, start_hop); hop < MIN(end_hop, curve->hop_count); hop++)
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): measure_energy_curves() bounds hop_count
    max_energy = fmax(max_energy, curve->energy[hop]);
  return max_energy;
}

static double sum_curve_energy(const EnergyCurve *curve, int start_hop, int end_hop) {
  double sum = 0;
  for (int hop = start_hop; hop < MIN(end_hop, curve->hop_count); hop++) sum += curve->energy[hop];
  return sum;
}

// An attack is 8 dB above the preceding hops. While the attack at `previous_hop` may still be rising, it must
// instead be 20 dB above a local minimum.
static bool is_attack(const EnergyCurve *curve, int hop, int previous_hop) {
  const float *energy = curve->energy;
  if (hop >= previous_hop + SUSTAIN_END_HOP - 1)
    return energy[hop] > 6 * find_max_energy(curve, hop - LOOKBACK_HOPS - 1, hop - 1);
  return energy[hop] > 100 * fminf(energy[hop - 1], energy[MAX(previous_hop + 1, hop - 2)]);
}

// Returns the hop of the first attack after `previous_hop` with more than `min_energy_ratio` times that
// attack's energy, or the hop count if there is none.
static int find_next_attack(const EnergyCurve curves[CURVE_COUNT], int previous_hop,
                            double min_energy_ratio) {
  int hop = previous_hop + 2;
  for (; hop < curves->hop_count; hop++)
    for (const EnergyCurve *curve = curves; curve < curves + CURVE_COUNT; curve++)
      if (is_attack(curve, hop, previous_hop) &&
          curve->energy[hop] >
              min_energy_ratio * find_max_energy(curve, previous_hop, previous_hop + SUSTAIN_END_HOP))
        return hop;
  return curves->hop_count;
}

typedef struct Attack {
  int hop, next_hop;
  double transient_energy, sustain_energy; // before and after TRANSIENT_HOPS
} Attack;

static Attack measure_attack(const EnergyCurve curves[CURVE_COUNT], int hop) {
  const int next_hop = find_next_attack(curves, hop, 0);
  return (Attack){
      hop, next_hop, sum_curve_energy(&curves[CURVE_LEVEL], hop, hop + TRANSIENT_HOPS),
      sum_curve_energy(&curves[CURVE_LEVEL], hop + TRANSIENT_HOPS, MIN(next_hop - 1, hop + SUSTAIN_END_HOP))};
}

// Whether `attack` is at most 20 dB below `reference`, and their sustain-to-transient ratios are within 10
// dB. A click of any level decays faster, and noise does not decay.
static bool is_similar_attack(Attack attack, Attack reference) {
  const double transient_ratio = attack.transient_energy / reference.transient_energy;
  const double sustain_ratio = attack.sustain_energy / reference.sustain_energy;
  return fmin(transient_ratio, sustain_ratio) > 0.01 && fabs(log10(sustain_ratio / transient_ratio)) < 1;
}

// The attack with the most sustain energy is the drum's, but an earlier similar attack may be its first
// stroke.
static int find_first_stroke_hop(const EnergyCurve curves[CURVE_COUNT]) {
  Attack reference = measure_attack(curves, 0);
  Attack first = reference;
  for (Attack attack = first; attack.hop < curves->hop_count;
       attack = measure_attack(curves, attack.next_hop))
    if (attack.sustain_energy > reference.sustain_energy) reference = attack;
  while (first.hop < reference.hop && !is_similar_attack(first, reference))
    first = measure_attack(curves, first.next_hop);
  return first.hop;
}

static Clip slice_clip_by_hops(Clip recording, int start_hop, int end_hop) {
  return (Clip){recording.samples + (long)start_hop * HOP_FRAMES, (long)(end_hop - start_hop) * HOP_FRAMES};
}

// Returns the quietest segment before `limit_hop`, extended for as long as it is stationary.
static Clip find_noise_segment(Clip recording, const EnergyCurve *level, int limit_hop) {
  if (limit_hop < MIN_NOISE_HOPS) return (Clip){};
  int start_hop = 0;
  for (int hop = 1; hop + MIN_NOISE_HOPS <= limit_hop; hop++)
    if (sum_curve_energy(level, hop, hop + MIN_NOISE_HOPS) <
        sum_curve_energy(level, start_hop, start_hop + MIN_NOISE_HOPS))
      start_hop = hop;
  int end_hop = start_hop + MIN_NOISE_HOPS;
  const double max_steady_energy = 4 * sum_curve_energy(level, start_hop, end_hop) / MIN_NOISE_HOPS;
  if (find_max_energy(level, start_hop, end_hop) > max_steady_energy) return (Clip){};
  while (end_hop < limit_hop && end_hop - start_hop < MAX_NOISE_HOPS &&
         level->energy[end_hop] <= max_steady_energy)
    end_hop++;
  while (start_hop > 0 && end_hop - start_hop < MAX_NOISE_HOPS &&
         level->energy[start_hop - 1] <= max_steady_energy)
    start_hop--;
  return slice_clip_by_hops(recording, start_hop, end_hop);
}

// An editor pads a clip with digital silence, which would hide the clip's noise floor.
static Clip trim_digital_silence(Clip clip) {
  const float tolerance = 1e-5F * clip_find_peak(clip);
  const float first_sample = clip_get_sample(clip, 0);
  const float last_sample = clip_get_sample(clip, clip.frame_count - 1);
  while (clip.frame_count > 1 && fabsf(clip.samples[clip.frame_count - 2] - last_sample) <= tolerance)
    clip.frame_count--;
  while (clip.frame_count > 1 && fabsf(clip.samples[1] - first_sample) <= tolerance) {
    clip.samples++;
    clip.frame_count--;
  }
  return clip;
}

bool segment_first_stroke(StrokeSegments *segments, Clip recording, Error *error) {
  if (!(clip_find_peak(recording) > 1e-6F))
    return FAIL(error, "the recording is silent; record one stroke of the drum");
  recording = trim_digital_silence(recording);
  EnergyCurve curves[CURVE_COUNT];
  measure_energy_curves(curves, recording);
  const EnergyCurve *level = &curves[CURVE_LEVEL];

  // An attack may start one hop before it is detected.
  const int attack_hop = find_first_stroke_hop(curves);
  const int start_hop = MAX(0, attack_hop - 1);
  const int next_hop = find_next_attack(curves, attack_hop, 1e-3);
  const int end_hop = next_hop < level->hop_count ? next_hop - 1 : next_hop;
  *segments = (StrokeSegments){
      slice_clip_by_hops(recording, start_hop, end_hop), find_noise_segment(recording, level, start_hop),
      next_hop < level->hop_count ? recording.samples + (long)next_hop * HOP_FRAMES : nullptr};
  if (!segments->next_attack) segments->stroke.frame_count += recording.frame_count % HOP_FRAMES;
  if (segments->stroke.frame_count - clip_find_onset(segments->stroke) < MIN_STROKE_HOPS * HOP_FRAMES)
    return FAIL(error, "the stroke is shorter than the minimum of %d ms; let one stroke ring out",
                10 * MIN_STROKE_HOPS);
  if (find_max_energy(level, start_hop, end_hop) < 4 * find_max_energy(level, end_hop - 3, end_hop))
    return FAIL(error, "the recording has no stroke that decays by at least 6 dB; let one stroke ring out");
  return true;
}
