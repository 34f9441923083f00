sources += custom_target(output: 'builtin_presets.c', capture: true,
  command: [embed, 'builtin_presets', '@INPUT@'],
  input: files(
    'lab.ini',
  ))
