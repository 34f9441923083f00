test_sources += files(
  'cli_play.c',
  'midi_file.c',
  'ring_buffer.c',
)
