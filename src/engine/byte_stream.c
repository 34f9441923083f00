#include "engine/byte_stream.h"

#include <string.h>

void byte_writer_put_uint32(ByteWriter *writer, uint32_t value) {
  for (size_t i = 0; writer->bytes && i < sizeof value; i++)
    writer->bytes[writer->size + i] = (uint8_t)(value >> 8 * i);
  writer->size += sizeof value;
}

void byte_writer_put_bytes(ByteWriter *writer, const void *bytes, size_t size) {
  byte_writer_put_uint32(writer, (uint32_t)size);
  if (writer->bytes) {
    memcpy(writer->bytes + writer->size, bytes, size);
    writer->bytes[writer->size + size] = 0;
  }
  writer->size += size + 1;
}

void byte_writer_put_text(ByteWriter *writer, const char *text) {
  byte_writer_put_bytes(writer, text, strlen(text));
}

// Returns nullptr if fewer than `size` bytes remain.
static const uint8_t *consume_bytes(ByteReader *reader, uint64_t size) {
  reader->has_failed |= size > reader->remaining_size;
  if (reader->has_failed) return nullptr;
  reader->remaining_size -= (size_t)size;
  reader->bytes += size;
  return reader->bytes - size;
}

uint32_t byte_reader_get_uint32(ByteReader *reader) {
  uint32_t value = 0;
  const uint8_t *bytes = consume_bytes(reader, sizeof value);
  for (size_t i = 0; bytes && i < sizeof value; i++) value |= (uint32_t)bytes[i] << 8 * i;
  return value;
}

const char *byte_reader_get_bytes(ByteReader *reader, size_t *size) {
  *size = byte_reader_get_uint32(reader);
  const uint8_t *bytes = consume_bytes(reader, (uint64_t)*size + 1);
  if (bytes && bytes[*size] == 0) return (const char *)bytes;
  reader->has_failed = true;
  *size = 0;
  return "";
}

const char *byte_reader_get_text(ByteReader *reader) {
  size_t size = 0;
  const char *text = byte_reader_get_bytes(reader, &size);
  reader->has_failed |= strlen(text) != size;
  return text;
}

uint32_t compute_fnv1a_hash(const uint8_t *bytes, size_t size) {
  uint32_t hash = 0x811C9DC5;
  for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * 0x01000193;
  return hash;
}
