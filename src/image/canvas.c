#include "image/canvas.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool canvas_create(Image *image, int width, int height, Error *error) {
  *image = (Image){width, height, allocate_zeroed((size_t)width * (size_t)height, sizeof(Pixel), error)};
  if (image->pixels) canvas_fill_rectangle(image, (Rectangle){0, 0, width, height}, BACKGROUND_COLOUR);
  return image->pixels != nullptr;
}

void canvas_fill_rectangle(Image *image, Rectangle rectangle, Pixel colour) {
  for (int y = MAX(0, rectangle.top); y < MIN(image->height, rectangle.top + rectangle.height); y++)
    for (int x = MAX(0, rectangle.left); x < MIN(image->width, rectangle.left + rectangle.width); x++)
      *image_get_pixel(image, x, y) = colour;
}

// A glyph is 5 rows of 3 bits: one octal digit per row, from the top.
static unsigned get_glyph_bitmap(char character) {
  static const char characters[] = "0123456789abcdefghijklmnopqrstuvwxyz.-";
  static const unsigned short bitmaps[] = {
      075557, 026227, 071747, 071317, 055711, 074717, 074757, 071122, 075757, 075717, 025755, 065656, 034443,
      065556, 074647, 074644, 034553, 055755, 072227, 011152, 055655, 044447, 057755, 065555, 025552, 065644,
      025573, 065655, 034216, 072222, 055557, 055552, 055775, 055255, 055222, 071247, 000002, 000700};
  const char *found = strchr(characters, tolower((unsigned char)character));
  return found ? bitmaps[found - characters] : 0;
}

void canvas_draw_text(Image *image, int left, int top, const char *format, ...) {
  char text[128];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  for (int i = 0; text[i]; i++)
    for (int bit_index = 0; bit_index < 15; bit_index++)
      if (get_glyph_bitmap(text[i]) >> (14 - bit_index) & 1)
        canvas_fill_rectangle(
            image, (Rectangle){left + i * GLYPH_WIDTH + bit_index % 3 * 2, top + bit_index / 3 * 2, 2, 2},
            FOREGROUND_COLOUR);
}

static uint8_t interpolate_channel(uint8_t from, uint8_t to, double fraction) {
  return (uint8_t)lround(from + fraction * (to - from));
}

Pixel interpolate_colour(const Pixel *stops, int stop_count, double position) {
  const double scaled_position = fmin(1, fmax(0, position)) * (stop_count - 1);
  const int stop_index = MIN((int)scaled_position, stop_count - 2);
  const Pixel from = stops[stop_index], to = stops[stop_index + 1];
  const double fraction = scaled_position - stop_index;
  return (Pixel){interpolate_channel(from.red, to.red, fraction),
                 interpolate_channel(from.green, to.green, fraction),
                 interpolate_channel(from.blue, to.blue, fraction), 255};
}
