#include "image/png.h"

#include <stdlib.h>

#include "file/output_file.h"
#include "image/png_codec.h"

bool png_parse(void *bytes, size_t size, const char *origin, Image *image, Error *error) {
  Raster raster = {};
  const bool ok = png_decode((ByteBuffer){bytes, size}, IMAGE_MAX_PIXELS, &raster, nullptr, error);
  *image = (Image){raster.width, raster.height, raster.samples};
  if (!ok) return FAIL_WITH_CONTEXT(error, "%s", origin);
  return true;
}

bool png_write(const char *path, const Image *image, Error *error) {
  ByteBuffer png = {};
  const Raster raster = {image->width, image->height, RASTER_MAX_CHANNELS, SAMPLE_8, image->pixels};
  const bool ok =
      png_encode(&raster, (ByteBuffer){}, &png, error) && write_whole_file(path, png.bytes, png.size, error);
  free(png.bytes);
  return ok;
}
