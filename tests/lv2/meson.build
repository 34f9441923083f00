test_sources += files(
  'lv2_bundle.c',
  'lv2_controls.c',
  'lv2_play.c',
  'lv2_realtime.c',
  'lv2_state.c',
  'merging_store.c',
)
