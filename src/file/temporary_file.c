#include "file/temporary_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

FILE *open_temporary_file(void) {
  const char *directory = getenv("TMPDIR");
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/drumsynth-XXXXXX", directory && *directory ? directory : P_tmpdir);
  int descriptor = mkostemp(path, O_CLOEXEC);
  if (descriptor >= 0)
    unlink(path);
  else
    descriptor = memfd_create("drumsynth", MFD_CLOEXEC);
  if (descriptor < 0) return nullptr;
  FILE *file = fdopen(descriptor, "w+b");
  if (!file) close(descriptor);
  return file;
}
