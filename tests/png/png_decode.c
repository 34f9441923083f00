// Files that libpng reads with a warning, damaged files, and the metadata that is kept.
#define SUITE "png_decode"
#include <endian.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "image/png_codec.h"
#include "support/testing.h"

enum { GREY = 0, RGB = 2, PALETTE = 3, RGBA = 6 }; // colour types

typedef struct Chunk {
  const char *type, *data; // the data of an IDAT is compressed when the file is built
  size_t size;
  bool has_bad_crc;
} Chunk;

#define CHUNK(name, bytes, ...) {.type = name, .data = bytes, .size = sizeof(bytes) - 1, __VA_ARGS__}
#define END CHUNK("IEND", "")

typedef struct PngFile {
  unsigned char bytes[1024];
  size_t size;
} PngFile;

static void append_chunk(PngFile *file, Chunk chunk) {
  unsigned char *start = file->bytes + file->size, *data = start + 8;
  size_t size = chunk.size;
  if (strcmp(chunk.type, "IDAT") == 0) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
    size = libdeflate_zlib_compress(compressor, chunk.data, chunk.size, data, sizeof file->bytes / 2);
    libdeflate_free_compressor(compressor);
  } else {
    memcpy(data, chunk.data, size);
  }
  memcpy(start, &(uint32_t){htobe32(size)}, 4);
  memcpy(start + 4, chunk.type, 4);
  memcpy(data + size, &(uint32_t){htobe32(libdeflate_crc32(0, start + 4, 4 + size) ^ chunk.has_bad_crc)}, 4);
  file->size += PNG_CHUNK_FRAME_BYTES + size;
}

// Builds a 1 x 1 image with 8-bit samples. `chunks` is terminated by a zeroed element.
static PngFile build_png(char color_type, const Chunk *chunks) {
  PngFile file = {"\x89PNG\r\n\x1A\n", PNG_SIGNATURE_BYTES};
  append_chunk(&file,
               (Chunk){.type = "IHDR", .data = (char[13]){[3] = 1, [7] = 1, 8, color_type}, .size = 13});
  for (; chunks->type; chunks++) append_chunk(&file, *chunks);
  return file;
}

// Decodes a copy of exactly `file->size` bytes, so that a sanitizer detects any read past its end.
[[nodiscard]] static bool decode_png(const PngFile *file, Raster *raster, ByteBuffer *metadata) {
  const ByteBuffer copy = {memcpy(malloc(file->size), file->bytes, file->size), file->size};
  const bool ok = png_decode(copy, 100, raster, metadata, &error);
  free(copy.bytes);
  return ok;
}

#define GREY_PIXEL CHUNK("IDAT", "\0a")
#define ONE_COLOR CHUNK("PLTE", "rgb")
#define INDEX_ZERO CHUNK("IDAT", "\0\0")

static const char long_stream[5000] = "\0a";

static const struct {
  const char *expected_samples;
  char color_type;
  Chunk chunks[6];
} tolerated_files[] = {
    {"rgba", RGBA, {CHUNK("tRNS", "\0r\0g\0b"), CHUNK("IDAT", "\0rgba"), END}},
    {"rgb", PALETTE, {ONE_COLOR, CHUNK("tRNS", "aa"), INDEX_ZERO, END}},
    {"rgb", PALETTE, {CHUNK("tRNS", "a"), ONE_COLOR, INDEX_ZERO, END}},
    {"rgb", PALETTE, {ONE_COLOR, INDEX_ZERO, CHUNK("tRNS", "a"), END}},
    {"rgb", PALETTE, {ONE_COLOR, CHUNK("tRNS", "a", .has_bad_crc = true), INDEX_ZERO, END}},
    {"rgba", PALETTE, {ONE_COLOR, CHUNK("tRNS", "a"), CHUNK("tRNS", "z"), INDEX_ZERO, END}},
    {"a", GREY, {CHUNK("tRNS", "\0a\0a\0a"), GREY_PIXEL, END}},
    {"rgb", RGB, {CHUNK("PLTE", "x"), CHUNK("IDAT", "\0rgb"), END}},
    {"a", GREY, {CHUNK("IDAT", "\0a\0b"), END}},
    {"a", GREY, {{.type = "IDAT", .data = long_stream, .size = sizeof long_stream}, END}},
    {"a", GREY, {GREY_PIXEL, CHUNK("IDAT", "surplus"), END}},
    {"a", GREY, {GREY_PIXEL}},
    {"a", GREY, {GREY_PIXEL, CHUNK("JUNK", "")}},
    {"a", GREY, {GREY_PIXEL, CHUNK("IEND", "x", .has_bad_crc = true)}},
    {"a", GREY, {CHUNK("gAMA", "x"), CHUNK("tEXt", "Title\0x", .has_bad_crc = true), GREY_PIXEL, END}},
    {"a", GREY, {GREY_PIXEL, CHUNK("gAMA", "late"), END}},
};

TEST_EACH(a_defect_outside_the_pixel_data_is_ignored, tolerated_files) {
  const PngFile file = build_png(tolerated_files[_i].color_type, tolerated_files[_i].chunks);
  const char *expected = tolerated_files[_i].expected_samples;
  Raster raster;
  ByteBuffer metadata = {};
  ASSERT_OK(decode_png(&file, &raster, &metadata));
  ck_assert_int_eq(raster.channel_count, strlen(expected));
  ck_assert_mem_eq(raster.samples, expected, strlen(expected));
  ck_assert_uint_eq(metadata.size, 0);
  free(raster.samples);
}

TEST(bits_of_a_transparent_colour_beyond_the_bit_depth_are_ignored) {
  const PngFile file = build_png(GREY, (Chunk[]){CHUNK("tRNS", "\1a"), GREY_PIXEL, END, {}});
  Raster raster;
  ASSERT_OK(decode_png(&file, &raster, nullptr));
  ck_assert_mem_eq(raster.samples, "aaa\0", 4);
  free(raster.samples);
}

static const Chunk damaged_pixels[][3] = {
    {CHUNK("IDAT", "\0"), END}, {CHUNK("IDAT", "\0a", .has_bad_crc = true), END}, {END}};

TEST_EACH(missing_or_damaged_pixels_are_rejected, damaged_pixels) {
  const PngFile file = build_png(GREY, damaged_pixels[_i]);
  ASSERT_FAILS(decode_png(&file, &(Raster){}, nullptr), "not a whole PNG file");
}

TEST(a_chunk_length_past_the_end_of_the_file_is_rejected) {
  constexpr int SECOND_CHUNK_OFFSET = 33;
  PngFile file = build_png(GREY, (Chunk[]){CHUNK("tEXt", "a\0b"), GREY_PIXEL, END, {}});
  // Adding PNG_CHUNK_FRAME_BYTES to these lengths can overflow 32 bits.
  for (uint32_t length = UINT32_MAX - 63; length != 0; length++) {
    memcpy(file.bytes + SECOND_CHUNK_OFFSET, &(uint32_t){htobe32(length)}, 4);
    ASSERT_FAILS(decode_png(&file, &(Raster){}, nullptr), "a chunk's length is damaged");
  }
}

// Each gives orientation 6, and holds a thumbnail.
static const Chunk orientation_chunks[] = {
    CHUNK("eXIf",
          "II*\0\x08\0\0\0\2\0"
          "\0\1\3\0\1\0\0\0\1\0\0\0"
          "\x12\1\3\0\1\0\0\0\6\0\0\0"
          "\0\0\0\0thumbnail"),
    CHUNK("eXIf", "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0thumbnail"),
    CHUNK(
        "tEXt",
        "Raw profile type exif\0\nexif\n   34\n4578696600004d4d002a00000008\n00010112000300000001000600000000"
        "0000ffd8\n"),
    CHUNK("iTXt", "XML:com.adobe.xmp\0\0\0\0\0<x tiff:Orientation=\"6\"><xmp:Thumbnails/></x>"),
};

TEST_EACH(only_the_orientation_and_standard_text_are_kept, orientation_chunks) {
  const Chunk title = CHUNK("tEXt", "Title\0A drum");
  const PngFile file = build_png(GREY, (Chunk[]){title,
                                                 CHUNK("tEXt", "Raw profile type 8bim\0thumbnail"),
                                                 CHUNK("tEXt", "exif:MakerNote\0thumbnail"),
                                                 CHUNK("prVW", "thumbnail"),
                                                 GREY_PIXEL,
                                                 orientation_chunks[_i],
                                                 END,
                                                 {}});
  PngFile expected = {};
  append_chunk(&expected, title);
  append_chunk(&expected, (Chunk)CHUNK("eXIf", "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"));
  Raster raster;
  ByteBuffer metadata = {};
  ASSERT_OK(decode_png(&file, &raster, &metadata));
  ck_assert_uint_eq(metadata.size, expected.size);
  ck_assert_mem_eq(metadata.bytes, expected.bytes, expected.size);
  free(raster.samples);
  free(metadata.bytes);
}
