#include "image/png_rows.h"

#include <string.h>

typedef enum PngFilterType : int {
  FILTER_NONE,
  FILTER_SUB,
  FILTER_UP,
  FILTER_AVERAGE,
  FILTER_PAETH
} PngFilterType;

void png_swap_bytes(unsigned char *samples, size_t size) {
  for (size_t offset = 0; offset < size; offset += 2) {
    const unsigned char high = samples[offset];
    samples[offset] = samples[offset + 1];
    samples[offset + 1] = high;
  }
}

void png_filter_row(const Raster *raster, int y, unsigned char *restrict row) {
  const size_t pixel_bytes = raster->channel_count * get_sample_size(raster->type);
  const size_t row_bytes = pixel_bytes * raster->width;
  const unsigned char *source = (const unsigned char *)raster->samples + y * row_bytes;
  *row++ = FILTER_SUB;
  memcpy(row, source, pixel_bytes);
  for (size_t i = pixel_bytes; i < row_bytes; i++) row[i] = source[i] - source[i - pixel_bytes];
  if (raster->type == SAMPLE_16) png_swap_bytes(row, row_bytes);
}

typedef uint8_t ByteVector __attribute__((vector_size(16)));
typedef int16_t PixelVector __attribute__((vector_size(16))); // one lane per byte of a pixel, at most 8

SHARED_INLINE PixelVector load_pixel(const unsigned char *bytes) {
  uint64_t __attribute__((vector_size(16))) word = {};
  memcpy(&word, bytes, PNG_ROWS_PADDING_BYTES);
  return (PixelVector)__builtin_shufflevector((ByteVector)word, (ByteVector){}, 0, 16, 1, 17, 2, 18, 3, 19, 4,
                                              20, 5, 21, 6, 22, 7, 23);
}

SHARED_INLINE PixelVector select_lanes(PixelVector mask, PixelVector if_set, PixelVector if_clear) {
  return (mask & if_set) | (~mask & if_clear);
}

SHARED_INLINE PixelVector compute_absolute_difference(PixelVector a, PixelVector b) {
  PixelVector difference = a - b, negated = b - a;
  for (int i = 0; i < 8; i++) difference[i] = MAX(difference[i], negated[i]);
  return difference;
}

// Returns the neighbour that is nearest to left + above - upper_left.
SHARED_INLINE PixelVector predict_paeth(PixelVector left, PixelVector above, PixelVector upper_left) {
  const PixelVector to_left = compute_absolute_difference(above, upper_left),
                    to_above = compute_absolute_difference(left, upper_left),
                    to_upper_left = compute_absolute_difference(left, upper_left + upper_left - above);
  return select_lanes((to_left > to_above) | (to_left > to_upper_left),
                      select_lanes(to_above > to_upper_left, upper_left, above), left);
}

SHARED_INLINE void unfilter_row(PngFilterType filter_type, unsigned char *row,
                                const unsigned char *previous_row, size_t width, size_t pixel_bytes) {
  PixelVector left = {}, upper_left = {}, next_pixel = load_pixel(row);
  for (size_t offset = 0; offset < width * pixel_bytes; offset += pixel_bytes) {
    const PixelVector above = load_pixel(previous_row + offset);
    left = next_pixel + (filter_type == FILTER_SUB       ? left
                         : filter_type == FILTER_AVERAGE ? (left + above) >> 1
                                                         : predict_paeth(left, above, upper_left));
    left &= UINT8_MAX;
    upper_left = above;
    next_pixel = load_pixel(row + offset + pixel_bytes);
    const uint8_t __attribute__((vector_size(8))) bytes = __builtin_convertvector(left, typeof(bytes));
    memcpy(row + offset, &bytes, pixel_bytes);
  }
}

SHARED_INLINE void unfilter_rows_of_pixel_size(unsigned char *rows, size_t height, size_t width,
                                               size_t pixel_bytes) {
  const size_t row_bytes = width * pixel_bytes;
  for (unsigned char *row = rows + 1; height-- > 0 && row[-1] <= FILTER_PAETH; row += 1 + row_bytes) {
    const unsigned char *previous_row = row == rows + 1 ? row : row - 1 - row_bytes;
    const int filter_type = row[-1];
    if (filter_type == FILTER_SUB) unfilter_row(FILTER_SUB, row, previous_row, width, pixel_bytes);
    if (filter_type == FILTER_AVERAGE) unfilter_row(FILTER_AVERAGE, row, previous_row, width, pixel_bytes);
    if (filter_type == FILTER_PAETH) unfilter_row(FILTER_PAETH, row, previous_row, width, pixel_bytes);
    for (size_t i = 0; filter_type == FILTER_UP && i < row_bytes; i++) row[i] += previous_row[i];
    row[-1] = FILTER_NONE;
  }
}

void png_unfilter_rows(unsigned char *rows, size_t height, size_t width, size_t pixel_bytes) {
  // The row above the first row is defined to be zero.
  if (rows[0] == FILTER_AVERAGE) return;
  rows[0] = rows[0] == FILTER_UP ? FILTER_NONE : rows[0] == FILTER_PAETH ? FILTER_SUB : rows[0];
  if (pixel_bytes == 3) unfilter_rows_of_pixel_size(rows, height, width, 3);
  if (pixel_bytes == 4) unfilter_rows_of_pixel_size(rows, height, width, 4);
  if (pixel_bytes == 6) unfilter_rows_of_pixel_size(rows, height, width, 6);
  if (pixel_bytes == 8) unfilter_rows_of_pixel_size(rows, height, width, 8);
}
