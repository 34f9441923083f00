install_data('completion.bash', rename: 'drumsynth',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')

if meson.can_run_host_binaries()
  custom_target(output: 'drumsynth.1', capture: true,
    command: [find_program('make-man'), drumsynth, get_option('prefix') / manual_directory],
    install: true, install_dir: get_option('mandir') / 'man1')
endif
