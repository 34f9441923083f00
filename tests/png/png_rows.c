// PNG's filters, against the formulas of its specification.
#define SUITE "png_rows"
#include "image/png_rows.h"

#include <stdlib.h>

#include "support/testing.h"

constexpr int HEIGHT = 6;
constexpr int WIDTH = 9;
constexpr int MAX_ROW_BYTES = 1 + WIDTH * 8;

static int predict_paeth(int left, int above, int upper_left) {
  int estimate = left + above - upper_left;
  if (abs(estimate - left) <= abs(estimate - above) && abs(estimate - left) <= abs(estimate - upper_left))
    return left;
  return abs(estimate - above) <= abs(estimate - upper_left) ? above : upper_left;
}

static void filter_row(int filter_type, const uint8_t *unfiltered, const uint8_t *previous_row,
                       int pixel_bytes, uint8_t *row) {
  row[0] = filter_type;
  for (int i = 1; i <= WIDTH * pixel_bytes; i++) {
    const int left = i > pixel_bytes ? unfiltered[i - pixel_bytes] : 0, above = previous_row[i],
              upper_left = i > pixel_bytes ? previous_row[i - pixel_bytes] : 0;
    row[i] = unfiltered[i] -
             (int[]){0, left, above, (left + above) / 2, predict_paeth(left, above, upper_left)}[filter_type];
  }
}

TEST(each_filter_type_is_reversed_at_each_pixel_size) {
  for (int trial = 0; trial < 400; trial++) {
    const int pixel_bytes = (int[]){3, 4, 6, 8}[trial % 4];
    const int row_bytes = 1 + WIDTH * pixel_bytes;
    const int max_value = trial % 3 ? 255 : 3; // small values make ties
    uint8_t unfiltered[1 + HEIGHT][MAX_ROW_BYTES] = {},
                           rows[HEIGHT * MAX_ROW_BYTES + PNG_ROWS_PADDING_BYTES] = {};
    for (int y = 0; y < HEIGHT; y++) {
      for (int i = 1; i < row_bytes; i++) unfiltered[y + 1][i] = get_random_int(0, max_value);
      const int filter_type = y ? get_random_int(0, 4) : (int[]){0, 1, 2, 4}[get_random_int(0, 3)];
      filter_row(filter_type, unfiltered[y + 1], unfiltered[y], pixel_bytes, rows + y * row_bytes);
    }
    png_unfilter_rows(rows, HEIGHT, WIDTH, pixel_bytes);
    for (int y = 0; y < HEIGHT; y++) ck_assert_mem_eq(rows + y * row_bytes, unfiltered[y + 1], row_bytes);
  }
}
