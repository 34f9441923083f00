test_sources += files(
  'cli_threads.c',
  'cuda_toolkit.c',
  'fallback.c',
  'realtime_group.c',
)
