#include "tools/export/sfz_manifest.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "file/input_file.h"

static const char command_name[] = "export";

void sfz_write_checksum_list(FILE *sfz, char *const *text, const size_t *size, const ExportPlan *plan,
                             const char *samples_directory) {
  manifest_write_heading(sfz, command_name);
  for (const ExportSample *sample = plan->samples; sample < plan->samples + plan->job_count; sample++)
    if (sample->name[0]) manifest_write_entry(sfz, sample->checksum, samples_directory, sample->name);
  manifest_write_trailer(sfz, text, size);
}

bool sfz_read_checksum_list(Manifest *manifest, const char *sfz_path, Error *error) {
  return manifest_read(manifest, sfz_path, command_name, "an export", error);
}

bool sfz_samples_match_checksums(const Manifest *manifest) {
  for (ManifestEntry entry = {}; manifest_get_next_entry(manifest, &entry);)
    if (!manifest_entry_is_unmodified(&entry)) return false;
  return true;
}

// An unreadable file counts as a reference.
static bool references_directory(const char *sfz_path, const char *directory) {
  char prefix[NAME_MAX + 2];
  struct stat status;
  size_t size = 0;
  if (stat(sfz_path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  char *text = read_whole_file(sfz_path, MANIFEST_MAX_BYTES, &size, &(Error){});
  const bool found =
      !text || memmem(text, size, prefix, (size_t)snprintf(prefix, sizeof prefix, "%s/", directory));
  free(text);
  return found;
}

// For example, by a copy of the .sfz file that the user has made to edit.
static bool is_referenced_by_another_sfz(const Manifest *manifest) {
  char path[PATH_MAX];
  resolve_relative_path(manifest->path, ".", path, sizeof path);
  DIR *directory = opendir(path);
  bool is_used = !directory;
  for (const struct dirent *entry; !is_used && (entry = readdir(directory));) {
    resolve_relative_path(manifest->path, entry->d_name, path, sizeof path);
    is_used = has_extension(path, ".sfz") && references_directory(path, manifest->subdirectory);
  }
  if (directory) closedir(directory);
  return is_used;
}

void sfz_remove_unmodified_samples(const Manifest *manifest) {
  if (!manifest->subdirectory[0] || is_referenced_by_another_sfz(manifest)) return;
  for (ManifestEntry entry = {}; manifest_get_next_entry(manifest, &entry);)
    if (manifest_entry_is_unmodified(&entry)) unlink(entry.path);
  char path[PATH_MAX];
  resolve_relative_path(manifest->path, manifest->subdirectory, path, sizeof path);
  rmdir(path);
}
