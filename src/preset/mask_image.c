#include "preset/mask_image.h"

#include <math.h>
#include <stdlib.h>

constexpr int MIN_CONTRAST = 24; // of foreground against background, out of 255

typedef struct BoundingBox {
  int left, top, right, bottom; // `right` and `bottom` are exclusive
} BoundingBox;

// The largest difference in any channel, with colour weighted by opacity.
static int compute_pixel_difference(const Pixel *a, const Pixel *b) {
  const int red = abs(a->red * a->alpha - b->red * b->alpha);
  const int green = abs(a->green * a->alpha - b->green * b->alpha);
  const int blue = abs(a->blue * a->alpha - b->blue * b->alpha);
  return MAX(MAX(red, green), MAX(blue, 255 * abs(a->alpha - b->alpha))) / 255;
}

static int compute_lightness(const Pixel *pixel) {
  return pixel->red + pixel->green + pixel->blue + 4 * (255 - pixel->alpha);
}

// Returns the corner pixel closest to the other three, since the shape may cover one. The lighter wins a tie.
static Pixel find_background_colour(const Image *image) {
  const int right = image->width - 1, bottom = image->height - 1;
  const Pixel *corners[] = {image_get_pixel(image, 0, 0), image_get_pixel(image, right, 0),
                            image_get_pixel(image, 0, bottom), image_get_pixel(image, right, bottom)};
  const Pixel *best = corners[0];
  int min_difference = 4 * 256;
  for (int i = 0; i < 4; i++) {
    int total_difference = 0;
    for (int j = 0; j < 4; j++) total_difference += compute_pixel_difference(corners[i], corners[j]);
    if (total_difference < min_difference ||
        (total_difference == min_difference && compute_lightness(corners[i]) > compute_lightness(best))) {
      min_difference = total_difference;
      best = corners[i];
    }
  }
  return *best;
}

// Returns the median contrast of the foreground, or 0 if there is none. With a median, a darker outline or
// mark does not raise the threshold above the rest of the shape.
static int compute_median_contrast(const Image *image, Pixel background) {
  long histogram[256] = {};
  long foreground_count = 0;
  for (long i = 0; i < (long)image->width * image->height; i++)
    histogram[compute_pixel_difference(&image->pixels[i], &background)]++;
  for (int contrast = MIN_CONTRAST; contrast < 256; contrast++) foreground_count += histogram[contrast];
  int contrast = MIN_CONTRAST;
  for (long cumulative_count = histogram[contrast]; 2 * cumulative_count < foreground_count;)
    cumulative_count += histogram[++contrast];
  return foreground_count > 0 ? contrast : 0;
}

static bool is_foreground(const Image *image, Pixel background, int contrast, int x, int y) {
  return x >= 0 && x < image->width && y >= 0 && y < image->height &&
         2 * compute_pixel_difference(image_get_pixel(image, x, y), &background) > contrast;
}

// Only pixels within a 3 x 3 foreground square count, which excludes noise and lines too thin to be a head.
static BoundingBox find_foreground_bounds(const Image *image, Pixel background, int contrast) {
  BoundingBox box = {image->width, image->height, 0, 0};
  for (int y = 0; y < image->height; y++) {
    for (int x = 0; x < image->width; x++) {
      int solid_count = 0;
      while (solid_count < 9 &&
             is_foreground(image, background, contrast, x + solid_count % 3, y + solid_count / 3))
        solid_count++;
      if (solid_count == 9)
        box = (BoundingBox){MIN(box.left, x), MIN(box.top, y), MAX(box.right, x + 3), MAX(box.bottom, y + 3)};
    }
  }
  return box;
}

// The area-weighted mean difference from `background` over a square, with each pixel clamped to `contrast`.
static double compute_mean_contrast(const Image *image, Pixel background, int contrast, double left,
                                    double top, double side) {
  double sum = 0;
  for (int y = (int)fmax(0, top); y < fmin(image->height, top + side); y++)
    for (int x = (int)fmax(0, left); x < fmin(image->width, left + side); x++)
      sum += (fmin(x + 1, left + side) - fmax(x, left)) * (fmin(y + 1, top + side) - fmax(y, top)) *
             MIN(contrast, compute_pixel_difference(image_get_pixel(image, x, y), &background));
  return sum / (side * side);
}

Mask convert_image_to_mask(const Image *image, uint8_t coverage[MASK_MAX_SIDE * MASK_MAX_SIDE]) {
  const Pixel background = find_background_colour(image);
  const int contrast = compute_median_contrast(image, background);
  const BoundingBox box = find_foreground_bounds(image, background, MAX(contrast, MIN_CONTRAST));
  if (contrast == 0 || box.right == 0) return (Mask){};

  const int width = box.right - box.left, height = box.bottom - box.top;
  const double side = fmax(1, (double)MAX(width, height) / MASK_MAX_SIDE);
  Mask mask = {.coverage = coverage};
  mask.width = (int)fmin(MASK_MAX_SIDE, ceil(width / side));
  mask.height = (int)fmin(MASK_MAX_SIDE, ceil(height / side));
  for (int y = 0; y < mask.height; y++)
    for (int x = 0; x < mask.width; x++)
      coverage[y * mask.width + x] = (uint8_t)lround(
          255 *
          compute_mean_contrast(image, background, contrast, box.left + x * side, box.top + y * side, side) /
          contrast);
  return mask;
}
