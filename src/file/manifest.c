#include "file/manifest.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "file/input_file.h"

// Stored files are matched against this text, so it must not change.
#define HEADING "\n// drumsynth %s replaces these files only while they have these checksums.\n"
#define TRAILER "// %08x all that is above\n"

static constexpr int PATH_OFFSET = sizeof "// 01234567 " - 1;
static constexpr int TRAILER_BYTES = sizeof "// 01234567 all that is above\n" - 1;

bool compute_stream_checksum(FILE *stream, uint32_t *checksum) {
  char bytes[1 << 16];
  *checksum = 0;
  if (fseek(stream, 0, SEEK_SET) != 0) return false;
  while (!feof(stream) && !ferror(stream))
    *checksum = libdeflate_crc32(*checksum, bytes, fread(bytes, 1, sizeof bytes, stream));
  return !ferror(stream);
}

void manifest_write_heading(FILE *stream, const char *command_name) {
  fprintf(stream, HEADING, command_name);
}

void manifest_write_entry(FILE *stream, uint32_t checksum, const char *subdirectory, const char *file_name) {
  fprintf(stream, "// %08x %s%s%s\n", checksum, subdirectory, *subdirectory ? "/" : "", file_name);
}

void manifest_write_trailer(FILE *stream, char *const *text, const size_t *size) {
  fflush(stream);
  fprintf(stream, TRAILER, libdeflate_crc32(0, *text, *size));
}

[[nodiscard]] static bool parse_manifest(Manifest *manifest, size_t size, const char *command_name) {
  char heading[sizeof HEADING + NAME_MAX];
  char trailer[TRAILER_BYTES + 1];
  snprintf(heading, sizeof heading, HEADING, command_name);
  const char *heading_start = strstr(manifest->text, heading);
  if (!heading_start || strlen(manifest->text) != size) return false;
  manifest->first_entry = heading_start + strlen(heading);
  manifest->trailer = manifest->text + size - TRAILER_BYTES;
  snprintf(trailer, sizeof trailer, TRAILER, libdeflate_crc32(0, manifest->text, size - TRAILER_BYTES));
  char separator = 0;
  if (sscanf(manifest->first_entry, "// %*8x%*c%255[^/\n]%c", manifest->subdirectory, &separator) != 2 ||
      separator != '/')
    manifest->subdirectory[0] = 0;
  return strcmp(manifest->trailer, trailer) == 0 && manifest->subdirectory[0] != '.';
}

bool manifest_read(Manifest *manifest, const char *path, const char *command_name, const char *description,
                   Error *error) {
  struct stat status;
  size_t size = 0;
  *manifest = (Manifest){.path = path};
  if (lstat(path, &status) != 0) return true;
  if (S_ISREG(status.st_mode)) {
    manifest->text = read_whole_file(path, MANIFEST_MAX_BYTES, &size, error);
    if (!manifest->text) return false;
    if (parse_manifest(manifest, size, command_name)) return true;
  }
  return FAIL(error, "%s is not %s, or has been edited since; rename it, or name another directory", path,
              description);
}

void manifest_free(Manifest *manifest) {
  free(manifest->text);
  *manifest = (Manifest){};
}

// Only the last component of the entry's path is used, so no entry can lead out of the subdirectory.
bool manifest_get_next_entry(const Manifest *manifest, ManifestEntry *entry) {
  const char *line = entry->next_line ? entry->next_line : manifest->first_entry;
  if (!line || line >= manifest->trailer) return false;
  const char *line_end = strchr(line, '\n');
  if (line_end - line <= PATH_OFFSET) return false;
  char listed_path[2 * (NAME_MAX + 1)], relative_path[2 * sizeof listed_path];
  snprintf(listed_path, sizeof listed_path, "%.*s", (int)(line_end - line - PATH_OFFSET), line + PATH_OFFSET);
  snprintf(relative_path, sizeof relative_path, "%s%s%s", manifest->subdirectory,
           *manifest->subdirectory ? "/" : "", basename(listed_path));
  resolve_relative_path(manifest->path, relative_path, entry->path, sizeof entry->path);
  entry->checksum = (uint32_t)strtoul(line + strlen("// "), nullptr, 16);
  entry->next_line = line_end + 1;
  return true;
}

bool manifest_entry_is_unmodified(const ManifestEntry *entry) {
  struct stat status;
  FILE *file =
      lstat(entry->path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(entry->path, "rbe") : nullptr;
  if (!file) return false;
  uint32_t checksum = 0;
  const bool is_unmodified = compute_stream_checksum(file, &checksum) && checksum == entry->checksum;
  fclose(file);
  return is_unmodified;
}
