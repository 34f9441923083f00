// Decodes with lodepng, which Debian builds as C++, replacing its inflate, unfilter and CRC with faster ones.
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "compute/large_memory.h"
#include "image/png_chunks.h"
#include "image/png_rows.h"

namespace {

struct DecodeJob {
  size_t width, height;
  const LodePNGInfo *info;
  bool is_out_of_memory;
  unsigned char *pixels;
};

// Removes each row's filter type byte in place, which saves lodepng a second copy of the image. Returns
// false, with `rows` unchanged, if any row is still filtered.
[[nodiscard]] bool strip_filter_bytes(unsigned char *rows, size_t height, size_t row_bytes) {
  for (size_t y = 0; y < height; y++)
    if (rows[y * (1 + row_bytes)] != 0) return false;
  for (size_t y = 0; y < height; y++)
    memmove(rows + y * row_bytes, rows + y * (1 + row_bytes) + 1, row_bytes);
  return true;
}

// The decompressed size that the header implies. Each row has a byte for its filter, and is padded to a byte.
size_t get_filtered_size(const DecodeJob *job) {
  const auto get_pass_size = [&](size_t left, size_t top, size_t x_step, size_t y_step) {
    const size_t width = (job->width + x_step - 1 - left) / x_step,
                 height = (job->height + y_step - 1 - top) / y_step;
    return width ? height * (1 + DIVIDE_ROUND_UP(width * lodepng_get_bpp(&job->info->color), 8)) : 0;
  };
  if (!job->info->interlace_method) return get_pass_size(0, 0, 1, 1);
  size_t size = get_pass_size(0, 0, 8, 8); // Adam7: each later pass doubles the columns or the rows
  for (size_t step = 8; step > 1; step /= 2)
    size += get_pass_size(step / 2, 0, step, step) + get_pass_size(0, step / 2, step / 2, step);
  return size;
}

// Fills `output` from the start of a longer zlib stream, which libdeflate cannot do.
[[nodiscard]] bool inflate_prefix(const unsigned char *stream, size_t stream_size, unsigned char *output,
                                  size_t size) {
  if (MAX(stream_size, size) > UINT32_MAX) return false;
  inflate_state state;
  isal_inflate_init(&state);
  state.crc_flag = ISAL_ZLIB;
  state.next_in = const_cast<unsigned char *>(stream);
  state.avail_in = (uint32_t)stream_size;
  state.next_out = output;
  state.avail_out = (uint32_t)size;
  return isal_inflate(&state) == ISAL_DECOMP_OK && state.avail_out == 0;
}

// lodepng's zlib callback, called after it has checked every chunk. A nonzero result stops lodepng: it means
// failure, or that DecodeJob.pixels is already complete.
unsigned inflate_pixels(unsigned char **data, size_t *size, const unsigned char *stream, size_t stream_size,
                        const LodePNGDecompressSettings *settings) {
  DecodeJob *job = (DecodeJob *)settings->custom_context;
  *size = get_filtered_size(job);
  const size_t pixel_bytes = lodepng_get_bpp(&job->info->color) / 8;
  const size_t row_bytes = job->width * pixel_bytes;
  Error ignored;
  free(*data);
  *data = (unsigned char *)allocate_large(*size + PNG_ROWS_PADDING_BYTES, &ignored);
  libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
  size_t consumed_bytes = 0; // passing this permits trailing bytes after the stream
  job->is_out_of_memory = !decompressor || !*data;
  const libdeflate_result result =
      job->is_out_of_memory ? LIBDEFLATE_BAD_DATA
                            : libdeflate_zlib_decompress_ex(decompressor, stream, stream_size, *data, *size,
                                                            &consumed_bytes, nullptr);
  libdeflate_free_decompressor(decompressor);
  const bool ok = result == LIBDEFLATE_SUCCESS || (result == LIBDEFLATE_INSUFFICIENT_SPACE &&
                                                   inflate_prefix(stream, stream_size, *data, *size));
  if (!ok || job->info->interlace_method || !row_bytes) return !ok;
  png_unfilter_rows(*data, job->height, job->width, pixel_bytes);
  if (!strip_filter_bytes(*data, job->height, row_bytes)) return 0;
  job->pixels = std::exchange(*data, nullptr);
  return 1;
}

LodePNGColorMode get_color_mode(const Raster *raster) {
  return lodepng_color_mode_make((LodePNGColorType)png_get_colour_type(raster),
                                 8 * get_sample_size(raster->type));
}

bool is_valid_transparency_length(size_t length, LodePNGColorType color_type, size_t palette_size) {
  if (color_type == LCT_PALETTE) return length > 0 && length <= palette_size;
  return (color_type == LCT_GREY && length == 2) || (color_type == LCT_RGB && length == 6);
}

struct ChunkSummary {
  size_t end_offset; // of the last complete chunk before IEND
  bool has_transparency, has_pixels, is_animated;
};

// lodepng rejects the image for a defect in any chunk type that it supports, where libpng only warns. So each
// chunk that the pixels do not need, or that libpng would ignore, is renamed to an unknown ancillary type.
ChunkSummary hide_unneeded_chunks(ByteBuffer png, LodePNGColorType color_type) {
  ChunkSummary summary = {};
  size_t palette_size = 0;
  summary.end_offset = for_each_chunk(png, [&](unsigned char *chunk) {
    const size_t length = lodepng_chunk_length(chunk);
    const bool is_pixel_data = lodepng_chunk_type_equals(chunk, "IDAT");
    bool is_needed = is_pixel_data || (!summary.has_pixels && !lodepng_chunk_ancillary(chunk));
    summary.has_pixels |= is_pixel_data;
    summary.is_animated |= lodepng_chunk_type_equals(chunk, "acTL");
    if (lodepng_chunk_type_equals(chunk, "PLTE")) {
      is_needed = color_type == LCT_PALETTE && palette_size == 0;
      if (is_needed) palette_size = length / 3;
    } else if (lodepng_chunk_type_equals(chunk, "tRNS")) {
      is_needed = !summary.has_transparency && !summary.has_pixels &&
                  is_valid_transparency_length(length, color_type, palette_size) && has_valid_crc(chunk);
      summary.has_transparency |= is_needed;
    }
    if (!is_needed) memset(chunk + 4, 'x', 2);
  });
  return summary;
}

// Only the low `bitdepth` bits of the colour key are significant.
void mask_color_key(LodePNGColorMode *mode) {
  for (unsigned *key : {&mode->key_r, &mode->key_g, &mode->key_b}) *key &= (1U << mode->bitdepth) - 1;
}

void choose_raster_format(const LodePNGColorMode *stored, bool has_transparency, Raster *raster) {
  raster->channel_count =
      (lodepng_is_greyscale_type(stored) ? 1 : 3) + (lodepng_is_alpha_type(stored) || has_transparency);
  raster->type = stored->bitdepth == 16 ? SAMPLE_16 : SAMPLE_8;
}

enum LodepngErrorCode : unsigned { NO_SIGNATURE = 28, NO_MEMORY = 83, BAD_STREAM = 110 };

[[nodiscard]] unsigned convert_pixels_to_raster(unsigned char *pixels, const LodePNGColorMode *stored,
                                                Raster *raster) {
  const LodePNGColorMode target = get_color_mode(raster);
  if (stored->colortype == target.colortype && stored->bitdepth == target.bitdepth) {
    raster->samples = pixels;
    return 0;
  }
  Error ignored;
  if (!raster_allocate(raster, &ignored)) return NO_MEMORY;
  const unsigned error_code = lodepng_convert((unsigned char *)raster->samples, pixels, &target, stored,
                                              raster->width, raster->height);
  if (error_code) {
    free(raster->samples);
    raster->samples = nullptr;
  }
  return error_code;
}

bool set_decode_error(ByteBuffer png, unsigned error_code, Error *error) {
  if (png.size >= 2 && memcmp(png.bytes, "\xFF\xD8", 2) == 0)
    return FAIL(error, "this is a JPEG file; save it as a PNG");
  if (error_code == NO_SIGNATURE) return FAIL(error, "this is not a PNG file: the PNG signature is missing");
  if (error_code == NO_MEMORY) return FAIL_OUT_OF_MEMORY(error, 0);
  return FAIL(error, "not a whole PNG file: %s",
              error_code == BAD_STREAM ? "the compressed pixel data is corrupt or truncated"
                                       : lodepng_error_text(error_code));
}

} // namespace

bool png_decode(ByteBuffer png, int64_t max_pixels, Raster *raster, ByteBuffer *metadata, Error *error) {
  lodepng::State state;
  unsigned width = 0, height = 0;
  unsigned error_code = lodepng_inspect(&width, &height, &state, png.bytes, png.size);
  if (error_code) return set_decode_error(png, error_code, error);
  if ((uint64_t)width * height > (uint64_t)max_pixels)
    return FAIL(error, "image size %u x %u is over %d million pixels; scale it down", width, height,
                (int)(max_pixels / 1000000));

  if (metadata && !collect_metadata(png, metadata)) return set_decode_error(png, NO_MEMORY, error);
  const ChunkSummary summary = hide_unneeded_chunks(png, state.info_png.color.colortype);
  if (summary.is_animated)
    return FAIL(error, "animated PNG files are not supported; save one frame as a separate PNG");
  if (!summary.has_pixels)
    return FAIL(
        error,
        "not a whole PNG file: no complete IDAT chunk; it is truncated, or a chunk's length is damaged");

  *raster = {(int)width, (int)height, RASTER_MAX_CHANNELS, SAMPLE_8, nullptr};
  if (metadata) choose_raster_format(&state.info_png.color, summary.has_transparency, raster);
  DecodeJob job = {width, height, &state.info_png, false, nullptr};
  state.decoder.color_convert = 0; // it rejects some conversions that lodepng_convert() supports
  state.decoder.ignore_end = 1;
  state.decoder.zlibsettings.custom_zlib = inflate_pixels;
  state.decoder.zlibsettings.custom_context = &job;
  unsigned char *pixels = nullptr;
  error_code = lodepng_decode(&pixels, &width, &height, &state, png.bytes, summary.end_offset);
  if (job.pixels) {
    pixels = job.pixels;
    error_code = 0;
  }
  mask_color_key(&state.info_png.color);
  if (!error_code) error_code = convert_pixels_to_raster(pixels, &state.info_png.color, raster);
  if (raster->samples != pixels) free(pixels);
  if (error_code) return set_decode_error(png, job.is_out_of_memory ? NO_MEMORY : error_code, error);
  if (raster->type == SAMPLE_16)
    png_swap_bytes((unsigned char *)raster->samples, raster_get_byte_count(raster));
  return true;
}

// Overrides lodepng's CRC, which takes about 2 ms per megabyte of file.
unsigned lodepng_crc32(const unsigned char *buf, size_t len) { return libdeflate_crc32(0, buf, len); }
