sources += files(
  'input_file.c',
  'manifest.c',
  'output_directory.c',
  'output_file.c',
  'protected_input.c',
  'temporary_file.c',
  'text_encoding.c',
)
