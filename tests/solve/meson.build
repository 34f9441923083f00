test_sources += files(
  'cli_solve.c',
  'conditioning.c',
  'solve.c',
  'sparse.c',
)
