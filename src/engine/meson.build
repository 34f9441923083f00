sources += files(
  'channel.c',
  'kit_event.c',
  'limiter.c',
  'mixer.c',
  'voice.c',
)
