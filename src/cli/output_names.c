#include "cli/output_names.h"

#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "file/output_file.h"
#include "file/protected_input.h"

bool check_output_name(const char *flag, const char *path, const char *extension, Error *error) {
  struct stat status;
  if (strcmp(path, "-") == 0 ||
      (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
    return true;
  if (!check_not_input(path, error)) return false;
  if (!has_extension(path, extension))
    return FAIL_USAGE(error, "%s %s: the name must end in %s", flag, path, extension);
  OutputFile *test_output = output_open(path, error);
  output_discard(test_output);
  return test_output != nullptr;
}

bool check_picture_name(const char *path, Error *error) {
  return !path || check_output_name("--picture", path, ".png", error);
}

bool protect_bundled_files(const FileBundle *files, Error *error) {
  for (const BundledFile *file = files->first; file; file = file->next)
    if (!protect_input(file->path, error)) return false;
  return true;
}
