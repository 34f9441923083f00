test_sources += files('installed_library.c')
