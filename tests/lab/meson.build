test_sources += files(
  'cli_lab.c',
  'lab.c',
)
