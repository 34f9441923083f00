test_sources += files(
  'limiter.c',
  'public_api.c',
  'sequencer.c',
  'voice.c',
)
