test_sources += files(
  'matrix_ambiguity.c',
  'matrix_files.c',
  'matrix_input.c',
  'matrix_text.c',
)
