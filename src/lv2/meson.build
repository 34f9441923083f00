lv2 = dependency('lv2', version: '>= 1.18', required: get_option('lv2'))
plugin_sources = files(
  'events.c',
  'plugin.c',
  'state.c',
)
turtle_sources = files('turtle.c', '../engine/controls.c')
plugin_exports = meson.current_source_dir() / 'exports.map'

# Meson builds a target in the directory that declares it, so hosts can load the bundle from the build directory.
bundle = []
if lv2.found()
  subdir('drumsynth.lv2')
endif
