test_sources += files(
  'cli_convolve.c',
  'filter.c',
)
