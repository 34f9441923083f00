test_sources += files(
  'portable.c',
)
