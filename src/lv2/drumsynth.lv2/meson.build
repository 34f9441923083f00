bundle_directory = get_option('lv2dir') / 'drumsynth.lv2'

# Only the core objects that the plug-in references are linked, and --as-needed drops the unused libraries.
bundle += shared_module('drumsynth', plugin_sources, name_prefix: '', dependencies: [core, lv2],
  link_args: ['-Wl,--as-needed', '-Wl,--version-script=' + plugin_exports], link_depends: plugin_exports,
  install: true, install_dir: bundle_directory)

turtle = executable('turtle', turtle_sources, include_directories: includes, native: true,
  override_options: ['c_std=gnu23,gnu2x'], dependencies: meson.get_compiler('c', native: true).find_library('m'))
foreach name, arguments : {'manifest.ttl': [], 'drumsynth.ttl': ['instruments']}
  bundle += custom_target(output: name, command: [turtle, arguments], capture: true, install: true,
    install_dir: bundle_directory)
endforeach
