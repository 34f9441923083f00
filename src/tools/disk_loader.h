// Loads the files of presets and kits from the file system.
#pragma once

#include "drumsynth.h"
#include "preset/file_bundle.h"

// An empty bundle whose loader reads UTF-8 or UTF-16 text and PNG images. Copy it to use it.
extern const FileBundle disk_files;

// The same loader, for drumsynth.h.
extern const DrumsynthLoader disk_loader;

typedef struct EncodedFile {
  const char *path;
  const void *bytes;
  size_t size;
} EncodedFile;

// Returns a loader that decodes `files` instead of reading the file system. A null path ends the array.
DrumsynthLoader make_memory_loader(const EncodedFile *files);
