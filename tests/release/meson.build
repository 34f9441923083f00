test_sources += files(
  'fingerprints.c',
)
