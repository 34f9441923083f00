test_sources += files(
  'cli_export.c',
  'cli_render.c',
  'faults.c',
  'output_file.c',
  'protected_input.c',
  'sound_file.c',
  'stems.c',
  'unicode.c',
)
