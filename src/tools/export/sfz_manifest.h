// The manifest that ends an exported .sfz file, and the samples that it lists.
#pragma once

#include "file/manifest.h"
#include "tools/export/plan.h"

// Appends the manifest to `sfz`, a stream from open_memstream(text, size).
void sfz_write_checksum_list(FILE *sfz, char *const *text, const size_t *size, const ExportPlan *plan,
                             const char *samples_directory);

// Fails if there is anything at `sfz_path` but an unmodified export.
[[nodiscard]] bool sfz_read_checksum_list(Manifest *manifest, const char *sfz_path, Error *error);

bool sfz_samples_match_checksums(const Manifest *manifest);

// Removes the unmodified samples, and their directory if it is then empty. Removes nothing while any .sfz
// file beside that directory names it.
void sfz_remove_unmodified_samples(const Manifest *manifest);
