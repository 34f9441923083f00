#include "file/protected_input.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct ProtectedInput {
  struct ProtectedInput *next;
  dev_t device;
  ino_t inode;
} ProtectedInput;

static ProtectedInput *protected_inputs; // allocated until the process exits

static bool is_protected(const struct stat *status) {
  for (const ProtectedInput *input = protected_inputs; input; input = input->next)
    if (input->device == status->st_dev && input->inode == status->st_ino) return true;
  return false;
}

bool protect_input(const char *path, Error *error) {
  struct stat status;
  if (!path || (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0 ||
      !S_ISREG(status.st_mode) || is_protected(&status))
    return true;
  ProtectedInput *input = allocate_zeroed(1, sizeof *input, error);
  if (!input) return false;
  *input = (ProtectedInput){protected_inputs, status.st_dev, status.st_ino};
  protected_inputs = input;
  return true;
}

bool check_not_input(const char *output_path, Error *error) {
  struct stat status;
  if (strcmp(output_path, "-") == 0 || stat(output_path, &status) != 0 || !is_protected(&status)) return true;
  return FAIL_USAGE(error, "%s is also an input, and would be overwritten; choose another output path",
                    output_path);
}
