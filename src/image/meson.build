sources += files(
  'canvas.c',
  'png.c',
  'png_decode.cpp',
  'png_encode.c',
  'png_metadata.cpp',
  'png_rows.c',
  'raster.c',
  'sound_plot.c',
)
subdir('filter')
