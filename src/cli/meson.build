cli_sources = files(
  'bench.c',
  'bench_membrane.c',
  'bench_presets.c',
  'commands.c',
  'fit.c',
  'hit.c',
  'info.c',
  'lab_printer.c',
  'options.c',
  'preset_options.c',
  'progress.c',
  'save_sound.c',
  'table.c',
)
cli = declare_dependency(link_with: static_library('cli', cli_sources, dependencies: core), dependencies: core)
