// Copies a regular file into memory in parallel, and detects a concurrent write. mmap() is unsuitable: a
// mapping reflects later writes to the file, and raises SIGBUS once the file is truncated.
#pragma once

#include <sys/stat.h>

#include "base/error.h"

// One huge page, so that no two threads fault on the same page.
constexpr size_t SNAPSHOT_BLOCK_BYTES = 2 << 20;

typedef struct Snapshot {
  int descriptor;
  struct stat status; // when the file was opened
} Snapshot;

// Errors do not name the file.
[[nodiscard]] bool snapshot_open(const char *path, Snapshot *snapshot, Error *error);
void snapshot_close(Snapshot *snapshot);

// Fails if the file's size or modification time has changed since snapshot_open(). A `worker_count` of 0
// means one per core.
[[nodiscard]] bool snapshot_read(const Snapshot *snapshot, size_t offset, size_t size, void *buffer,
                                 int worker_count, Error *error);

static inline size_t snapshot_get_size(const Snapshot *snapshot) { return (size_t)snapshot->status.st_size; }
