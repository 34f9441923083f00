test_sources += files(
  'ini_text.c',
  'kit.c',
  'preset.c',
)
