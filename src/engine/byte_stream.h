// Writes and reads little-endian integers, and byte strings that have a length before them and a NUL after.
#pragma once

#include "base/common.h"

typedef struct ByteWriter {
  uint8_t *bytes; // nullptr while only measuring the size
  size_t size;
} ByteWriter;

void byte_writer_put_uint32(ByteWriter *writer, uint32_t value);
void byte_writer_put_bytes(ByteWriter *writer, const void *bytes, size_t size);
void byte_writer_put_text(ByteWriter *writer, const char *text);

// A read that fails sets `has_failed`, and returns zero or an empty string.
typedef struct ByteReader {
  const uint8_t *bytes;
  size_t remaining_size;
  bool has_failed;
} ByteReader;

uint32_t byte_reader_get_uint32(ByteReader *reader);

// Both return a pointer into the reader's bytes.
const char *byte_reader_get_bytes(ByteReader *reader, size_t *size);
const char *byte_reader_get_text(ByteReader *reader);

// FNV-1a, which detects every change of a single byte.
uint32_t compute_fnv1a_hash(const uint8_t *bytes, size_t size);
