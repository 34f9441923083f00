test_sources += files(
  'png_decode.c',
  'png_rows.c',
)
