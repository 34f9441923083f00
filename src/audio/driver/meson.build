sources += files(
  'jack_client.c',
  'jack_midi_input.c',
  'jack_output.c',
  'portaudio_output.c',
)
