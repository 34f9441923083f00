// Drawing on an image, clipped to its bounds.
#pragma once

#include "image/png.h"

typedef struct Rectangle {
  int left, top, width, height;
} Rectangle;

constexpr int GLYPH_WIDTH = 8;
constexpr int GLYPH_HEIGHT = 10;

#define BACKGROUND_COLOUR ((Pixel){250, 250, 248, 255})
#define FOREGROUND_COLOUR ((Pixel){40, 44, 52, 255})

// Allocates `image` and fills it with BACKGROUND_COLOUR.
[[nodiscard]] bool canvas_create(Image *image, int width, int height, Error *error);

void canvas_fill_rectangle(Image *image, Rectangle rectangle, Pixel colour);

// Draws digits, letters, '.' and '-' in FOREGROUND_COLOUR, with the top left corner at (`left`, `top`).
[[gnu::format(printf, 4, 5)]] void canvas_draw_text(Image *image, int left, int top, const char *format, ...);

// Returns the colour at `position`, 0 to 1, of a gradient through `stop_count` evenly spaced `stops`.
Pixel interpolate_colour(const Pixel *stops, int stop_count, double position);
