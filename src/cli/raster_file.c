#include "cli/raster_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "file/input_file.h"
#include "linalg/file/read.h"
#include "linalg/file/write.h"

constexpr size_t MAX_FILE_BYTES = 2100000000;

[[nodiscard]] static bool parse_matrix_as_raster(const char *bytes, size_t size, const char *path,
                                                 Raster *raster, Error *error) {
  Matrix matrix = {};
  if (!matrix_parse(bytes, size, &(MatrixSource){.name = path, .accepts_non_finite = true}, &matrix, error))
    return false;
  *raster = (Raster){(int)matrix.column_count, (int)matrix.row_count, 1, SAMPLE_DOUBLE, matrix.values};
  const size_t entry_count = matrix_get_entry_count(&matrix);
  if (entry_count > MAX_PIXELS)
    return FAIL(error, "%s has %zu entries; the maximum is %d", path, entry_count, MAX_PIXELS);
  return true;
}

bool raster_file_read(const char *path, RasterFile *file, Error *error) {
  size_t size = 0;
  char *bytes = read_whole_file(path, MAX_FILE_BYTES, &size, error);
  if (!bytes) return false;
  bool is_image =
      strncmp(bytes, "\x89PNG", 4) == 0 || strncmp(bytes, "\xFF\xD8", 2) == 0 || has_extension(path, ".png");
  const bool ok = is_image ? png_decode((ByteBuffer){(unsigned char *)bytes, size}, MAX_PIXELS, &file->raster,
                                        &file->chunks, error)
                           : parse_matrix_as_raster(bytes, size, path, &file->raster, error);
  if (!ok && is_image) error_add_context(error, "%s", path);
  free(bytes);
  return ok;
}

bool raster_file_check_name(const char *path, const RasterFile *file, Error *error) {
  if (raster_is_matrix(&file->raster)) return matrix_check_output_name(path, error);
  if (has_extension(path, ".png") || has_extension(path, ".npy") || !*get_extension(path)) return true;
  return FAIL_USAGE(error, "%s: an image cannot be written in this format; use a .png or .npy extension",
                    path);
}

bool raster_file_write(const RasterFile *file, FILE *stream, const char *path, Error *error) {
  const Raster *raster = &file->raster;
  if (raster_is_matrix(raster)) {
    const Matrix matrix = {
        .row_count = raster->height, .column_count = raster->width, .values = raster->samples};
    return matrix_write(&matrix, (MatrixTarget){.name = path, .stream = stream}, error);
  }
  if (raster->type == SAMPLE_FLOAT) {
    npy_write_image(raster->samples, raster->height, raster->width, raster->channel_count, stream);
    return true;
  }
  ByteBuffer png = {};
  bool ok = png_encode(raster, file->chunks, &png, error);
  if (ok) fwrite(png.bytes, 1, png.size, stream); // write errors are reported when the stream is closed
  free(png.bytes);
  return ok;
}

void raster_file_free(RasterFile *file) {
  free(file->raster.samples);
  free(file->chunks.bytes);
}
