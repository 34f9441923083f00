sources += files(
  'export.c',
  'sfz_manifest.c',
  'plan.c',
  'file_name.c',
  'samples.c',
  'sfz.c',
)
