// The programs that the course's grader runs. Each is GRADER_COMMAND with GRADER_FLAGS before its own
// arguments.
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/launch_flags.h"

int main(int argc, char **argv) {
  char *flags[] = {argv[0], GRADER_FLAGS};
  char *arguments[COUNT_OF(flags) + GRADER_ARGUMENTS + 1] = {};
  if (argc != 1 + GRADER_ARGUMENTS) {
    fprintf(stderr, "usage: %s %s\n", argv[0], GRADER_USAGE);
    return 2;
  }
  disable_launch_flag_report();
  memcpy(arguments, flags, sizeof flags);
  memcpy(arguments + COUNT_OF(flags), argv + 1, GRADER_ARGUMENTS * sizeof *argv);
  return run_as_main(GRADER_COMMAND, COUNT_OF(arguments) - 1, arguments);
}
