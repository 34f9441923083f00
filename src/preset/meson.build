sources += files(
  'file_bundle.c',
  'ini_text.c',
  'kit.c',
  'kit_keys.c',
  'mask_file.c',
  'preset.c',
  'preset_keys.c',
  'preset_values.c',
  'units.c',
)
