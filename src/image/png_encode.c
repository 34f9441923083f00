// Strips of rows are filtered and compressed in parallel with ISA-L, each into its own IDAT chunk. Each strip
// is byte-aligned and has no back-references to another, so their concatenation is one zlib stream,
// independent of the core count.
#include <endian.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "compute/large_memory.h"
#include "compute/parallel_for.h"
#include "image/png_codec.h"
#include "image/png_rows.h"

constexpr int STRIP_BYTES = 1 << 19;
constexpr int CHUNK_DATA_OFFSET = 8;
constexpr int ADLER_MODULUS = 65521;

typedef struct Strip {
  size_t uncompressed_bytes, chunk_bytes;
  uint32_t adler;
} Strip;

typedef struct EncodeJob {
  const Raster *raster;
  size_t rows_per_strip, row_bytes, strip_count;
  size_t slot_bytes; // the capacity for one chunk of incompressible data
  unsigned char *slots;
  Strip *strips;
} EncodeJob;

static void write_big_endian_u32(unsigned char *output, uint32_t value) {
  memcpy(output, &(uint32_t){htobe32(value)}, 4);
}

// `data` may already be at output + CHUNK_DATA_OFFSET. Returns the end of the chunk.
static unsigned char *write_chunk(unsigned char *output, const char *type, const void *data, size_t size) {
  write_big_endian_u32(output, (uint32_t)size);
  memcpy(output + 4, type, 4);
  memmove(output + CHUNK_DATA_OFFSET, data, size);
  write_big_endian_u32(output + CHUNK_DATA_OFFSET + size, libdeflate_crc32(0, output + 4, 4 + size));
  return output + PNG_CHUNK_FRAME_BYTES + size;
}

[[nodiscard]] static bool encode_strip(void *context, size_t index, Error *error) {
  const EncodeJob *job = context;
  const size_t first_row = index * job->rows_per_strip;
  const size_t rows = MIN(job->rows_per_strip, job->raster->height - first_row);
  Strip *strip = &job->strips[index];
  strip->uncompressed_bytes = rows * job->row_bytes;
  struct {
    struct isal_zstream stream;
    uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT], rows[];
  } *workspace = malloc(sizeof *workspace + strip->uncompressed_bytes);
  if (!workspace) return FAIL_OUT_OF_MEMORY(error, sizeof *workspace + strip->uncompressed_bytes);
  for (size_t y = 0; y < rows; y++)
    png_filter_row(job->raster, (int)(first_row + y), workspace->rows + y * job->row_bytes);
  strip->adler = libdeflate_adler32(1, workspace->rows, strip->uncompressed_bytes);

  unsigned char *slot = job->slots + index * job->slot_bytes;
  struct isal_zstream *stream = &workspace->stream;
  isal_deflate_stateless_init(stream);
  stream->level = 1;
  stream->level_buf = workspace->level_buffer;
  stream->level_buf_size = sizeof workspace->level_buffer;
  stream->next_in = workspace->rows;
  stream->avail_in = (uint32_t)strip->uncompressed_bytes;
  stream->next_out = slot + CHUNK_DATA_OFFSET;
  stream->avail_out = job->slot_bytes - PNG_CHUNK_FRAME_BYTES;
  stream->end_of_stream = index + 1 == job->strip_count;
  stream->flush = stream->end_of_stream ? NO_FLUSH : FULL_FLUSH;
  const int error_code = isal_deflate_stateless(stream);
  if (!error_code)
    strip->chunk_bytes = write_chunk(slot, "IDAT", slot + CHUNK_DATA_OFFSET, stream->total_out) - slot;
  free(workspace);
  if (error_code) return FAIL(error, "ISA-L could not compress the image (error %d)", error_code);
  return true;
}

// Returns the Adler-32 checksum of the concatenated strips.
static uint32_t combine_adler_checksums(const EncodeJob *job) {
  uint64_t sum = 1, sum_of_sums = 0;
  for (const Strip *strip = job->strips; strip < job->strips + job->strip_count; strip++) {
    const uint64_t previous_sum = sum + ADLER_MODULUS - 1; // each strip's sum starts at 1
    sum_of_sums =
        (sum_of_sums + (strip->adler >> 16) + previous_sum * strip->uncompressed_bytes) % ADLER_MODULUS;
    sum = (previous_sum + (strip->adler & UINT16_MAX)) % ADLER_MODULUS;
  }
  return (uint32_t)(sum_of_sums << 16 | sum);
}

static unsigned char *write_png_header(unsigned char *output, const Raster *raster, ByteBuffer metadata) {
  unsigned char header[13] = {[8] = 8 * get_sample_size(raster->type), png_get_colour_type(raster)};
  write_big_endian_u32(header, raster->width);
  write_big_endian_u32(header + 4, raster->height);
  output =
      write_chunk(mempcpy(output, "\x89PNG\r\n\x1A\n", PNG_SIGNATURE_BYTES), "IHDR", header, sizeof header);
  if (metadata.size) output = mempcpy(output, metadata.bytes, metadata.size);
  return write_chunk(output, "IDAT", "\x78\x01", 2); // deflate, a 32 kB window, fastest compression
}

static unsigned char *join_strips_and_write_trailer(const EncodeJob *job) {
  unsigned char *output = job->slots;
  unsigned char adler[4];
  for (size_t i = 0; i < job->strip_count; output += job->strips[i++].chunk_bytes)
    memmove(output, job->slots + i * job->slot_bytes, job->strips[i].chunk_bytes);
  write_big_endian_u32(adler, combine_adler_checksums(job));
  return write_chunk(write_chunk(output, "IDAT", adler, sizeof adler), "IEND", "", 0);
}

bool png_encode(const Raster *raster, ByteBuffer metadata, ByteBuffer *png, Error *error) {
  constexpr int HEADER_AND_TRAILER_BYTES = 128;
  EncodeJob job = {raster, .row_bytes = 1 + raster_get_byte_count(raster) / raster->height};
  job.rows_per_strip = MIN(DIVIDE_ROUND_UP(STRIP_BYTES, job.row_bytes), (size_t)raster->height);
  job.strip_count = DIVIDE_ROUND_UP(raster->height, job.rows_per_strip);
  job.slot_bytes = job.rows_per_strip * job.row_bytes / 1000 * 1001 + 2000;
  job.strips = allocate_zeroed(job.strip_count, sizeof(Strip), error);
  if (!job.strips) return false;
  png->bytes =
      allocate_large(HEADER_AND_TRAILER_BYTES + metadata.size + job.strip_count * job.slot_bytes, error);
  bool ok = png->bytes != nullptr;
  if (ok) {
    job.slots = write_png_header(png->bytes, raster, metadata);
    ok = run_parallel_for(job.strip_count, 0, encode_strip, &job, error);
  }
  if (ok) png->size = join_strips_and_write_trailer(&job) - png->bytes;
  free(job.strips);
  return ok;
}
