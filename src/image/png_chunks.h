// Iteration over a PNG file's chunks, for C++.
#pragma once

#include <lodepng.h>

#include "image/png_codec.h"

// Calls `visit` with each chunk before IEND. Stops at a chunk whose length exceeds the rest of the file.
// Returns the offset after the last chunk visited. The signature must have been checked.
template <typename Visit>
size_t for_each_chunk(ByteBuffer png, Visit visit) {
  size_t offset = PNG_SIGNATURE_BYTES;
  while (png.size - offset >= PNG_CHUNK_FRAME_BYTES) {
    // NOLINTNEXTLINE(misc-const-correctness): some visitors modify the chunk
    unsigned char *chunk = png.bytes + offset;
    const size_t length = lodepng_chunk_length(chunk);
    if (length > png.size - offset - PNG_CHUNK_FRAME_BYTES || lodepng_chunk_type_equals(chunk, "IEND")) break;
    visit(chunk);
    offset += PNG_CHUNK_FRAME_BYTES + length;
  }
  return offset;
}

inline bool has_valid_crc(const unsigned char *chunk) { return lodepng_chunk_check_crc(chunk) == 0; }

// Appends to `metadata` the chunks that are valid for a filtered image and cannot reveal the original.
// Returns false if memory runs out.
[[nodiscard]] bool collect_metadata(ByteBuffer png, ByteBuffer *metadata);
