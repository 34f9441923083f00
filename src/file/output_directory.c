#include "file/output_directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file/output_file.h"

static constexpr int MAX_OPEN_DIRECTORIES = 4;
static constexpr int MAX_REMOVAL_ATTEMPTS = 1000;

// The open directories that this process created, outermost first.
static _Atomic(OutputDirectory *) created_directories[MAX_OPEN_DIRECTORIES];

[[nodiscard]] static bool create_directory(OutputDirectory *directory) {
  for (int i = 0; i < MAX_OPEN_DIRECTORIES; i++) {
    if (created_directories[i]) continue;
    if (mkdir(directory->path, ACCESSPERMS) != 0) return false;
    created_directories[i] = directory;
    return true;
  }
  errno = EMFILE;
  return false;
}

bool output_directory_open(OutputDirectory *directory, const char *path, Error *error) {
  struct stat status;
  *directory = (OutputDirectory){};
  if (snprintf(directory->path, PATH_MAX, "%s", path) >= PATH_MAX)
    return FAIL(error, "output directory path is %zu bytes long; the maximum is %d", strlen(path),
                PATH_MAX - 1);
  if (create_directory(directory)) return true;
  if (errno == ENOENT)
    return FAIL(error, "cannot make %s: its parent directory does not exist; create that first", path);
  if (errno != EEXIST) return FAIL(error, "cannot make %s: %m", path);
  if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) return true;
  return FAIL(error, "%s is not a directory; choose another output directory", path);
}

bool output_directory_open_temporary(OutputDirectory *directory, const char *parent, Error *error) {
  char name[TEMPORARY_NAME_SIZE];
  *directory = (OutputDirectory){.is_temporary = true};
  errno = ENAMETOOLONG;
  if (generate_temporary_name(name) &&
      snprintf(directory->path, PATH_MAX, "%s/%s", parent, name) < PATH_MAX && create_directory(directory))
    return true;
  return FAIL(error, "cannot write in %s: %m", parent);
}

// Uses getdents64() because readdir() allocates memory, which a signal handler must not do.
static void remove_directory_files(const char *path) {
  alignas(struct dirent64) char entries[4096];
  const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) return;
  for (ssize_t size; (size = getdents64(descriptor, entries, sizeof entries)) > 0;)
    for (char *entry = entries; entry < entries + size; entry += ((struct dirent64 *)entry)->d_reclen)
      unlinkat(descriptor, ((struct dirent64 *)entry)->d_name, 0);
  close(descriptor);
}

// Retries because other threads may still be adding files to a temporary directory.
static void remove_directory(const OutputDirectory *directory) {
  for (int attempt = 0; rmdir(directory->path) != 0; attempt++) {
    if (errno != ENOTEMPTY || !directory->is_temporary || attempt == MAX_REMOVAL_ATTEMPTS) return;
    remove_directory_files(directory->path);
  }
}

void output_directory_close(OutputDirectory *directory) {
  for (int i = 0; i < MAX_OPEN_DIRECTORIES; i++) {
    if (created_directories[i] != directory) continue;
    remove_directory(directory);
    created_directories[i] = nullptr;
  }
}

void output_remove_unfinished_directories(void) {
  for (int i = MAX_OPEN_DIRECTORIES - 1; i >= 0; i--) {
    const OutputDirectory *directory = created_directories[i];
    if (directory) remove_directory(directory);
  }
}
