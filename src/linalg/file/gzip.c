#include "linalg/file/gzip.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

constexpr size_t MAX_STEP_BYTES = 1 << 30; // ISA-L counts in 32 bits

typedef struct OutputBuffer {
  char *bytes;
  size_t size, capacity, max_bytes;
} OutputBuffer;

[[nodiscard]] static bool grow_output_buffer(OutputBuffer *output, Error *error) {
  if (output->size < output->capacity) return true;
  output->capacity = MIN(2 * output->capacity + (1 << 16), output->max_bytes + 1);
  char *resized = realloc(output->bytes, output->capacity);
  if (!resized) return FAIL_OUT_OF_MEMORY(error, output->capacity);
  output->bytes = resized;
  return true;
}

// Advances `input` past the member.
[[nodiscard]] static bool inflate_gzip_member(struct inflate_state *state, Span *input, OutputBuffer *output,
                                              Error *error) {
  isal_inflate_init(state);
  state->crc_flag = ISAL_GZIP;
  while (state->block_state != ISAL_BLOCK_FINISH) {
    if (!grow_output_buffer(output, error)) return false;
    state->next_in = (uint8_t *)input->begin;
    state->avail_in = (uint32_t)MIN(span_get_size(*input), MAX_STEP_BYTES);
    state->next_out = (uint8_t *)output->bytes + output->size;
    state->avail_out = (uint32_t)MIN(output->capacity - output->size, MAX_STEP_BYTES);
    if (isal_inflate(state) != ISAL_DECOMP_OK) return FAIL(error, "the gzip data is corrupt");
    input->begin = (const char *)state->next_in;
    output->size = (size_t)((char *)state->next_out - output->bytes);
    if (output->size > output->max_bytes)
      return FAIL(error, "the decompressed size exceeds the limit of %g GB; run gunzip on it first",
                  (double)output->max_bytes / 1e9);
    if (state->block_state != ISAL_BLOCK_FINISH && span_get_size(*input) == 0 && state->avail_out > 0)
      return FAIL(error, "the gzip data is truncated");
  }
  return true;
}

char *gzip_decompress(Span file, size_t max_bytes, size_t *size, Error *error) {
  OutputBuffer output = {.max_bytes = max_bytes};
  struct inflate_state *state = allocate_zeroed(1, sizeof *state, error);
  bool ok = state != nullptr;
  while (ok && span_get_size(file) > 0) {
    ok = inflate_gzip_member(state, &file, &output, error);
    while (file.begin < file.end && *file.begin == 0) file.begin++; // padding, which gunzip ignores too
  }
  free(state);
  *size = output.size;
  if (ok) return output.bytes;
  free(output.bytes);
  return nullptr;
}
