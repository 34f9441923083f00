// A list of the files that a command wrote, with their CRC-32 checksums, so that a later run can tell its own
// unmodified files from the user's. It is the end of a text file, and its last line is that file's checksum.
#pragma once

#include <limits.h>
#include <stdio.h>

#include "base/error.h"

static constexpr int MANIFEST_MAX_BYTES = 1 << 30;

// The checksum of a whole seekable stream. Sets errno on failure.
[[nodiscard]] bool compute_stream_checksum(FILE *stream, uint32_t *checksum);

// Write the heading, then the entries, then the trailer, to a stream from open_memstream(). `text` and `size`
// are that stream's buffer and size. `subdirectory` is relative to the manifest, and may be empty.
void manifest_write_heading(FILE *stream, const char *command_name);
void manifest_write_entry(FILE *stream, uint32_t checksum, const char *subdirectory, const char *file_name);
void manifest_write_trailer(FILE *stream, char *const *text, const size_t *size);

// Zeroed, it has no entries.
typedef struct Manifest {
  const char *path;
  char *text; // of the whole file, or nullptr if it does not exist
  const char *first_entry, *trailer;
  char subdirectory[NAME_MAX + 1]; // of every entry
} Manifest;

// Succeeds with no entries if `path` does not exist. Fails if it is anything but an unmodified manifest of
// `command_name`; the message then says that it is not `description`. `path` must outlive the manifest.
// Call manifest_free() in either case.
[[nodiscard]] bool manifest_read(Manifest *manifest, const char *path, const char *command_name,
                                 const char *description, Error *error);
void manifest_free(Manifest *manifest);

typedef struct ManifestEntry {
  const char *next_line;
  uint32_t checksum;
  char path[PATH_MAX];
} ManifestEntry;

// Advances `entry`, which starts zeroed. Returns false after the last entry.
bool manifest_get_next_entry(const Manifest *manifest, ManifestEntry *entry);

// Whether its path is a regular file that still has its checksum.
bool manifest_entry_is_unmodified(const ManifestEntry *entry);
