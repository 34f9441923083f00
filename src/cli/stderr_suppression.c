#include "cli/stderr_suppression.h"

#include <fcntl.h>
#include <unistd.h>

FILE *suppress_stderr(void) {
  FILE *original_stderr = fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "w");
  if (!original_stderr) return stderr;
  setvbuf(original_stderr, nullptr, _IONBF, 0);
  int null_descriptor = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (null_descriptor < 0) return original_stderr;
  dup2(null_descriptor, STDERR_FILENO);
  close(null_descriptor);
  return original_stderr;
}

void restore_stderr(FILE *original_stderr) {
  if (original_stderr == stderr) return;
  dup2(fileno(original_stderr), STDERR_FILENO);
  fclose(original_stderr);
}
