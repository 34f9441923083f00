#include "cli/commands.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/names.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/signals.h"

// If descriptor 0, 1 or 2 were closed, the next open() would reuse it, and printing would corrupt that file.
static void reserve_standard_descriptors(void) {
  int descriptor = 0;
  do descriptor = open("/dev/null", O_RDONLY);
  while (descriptor >= 0 && descriptor <= STDERR_FILENO);
  close(descriptor);
}

int run_as_main(Command *command, int argc, char **argv) {
  reserve_standard_descriptors();
  install_cleanup_signal_handlers();
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0); // CUDA starts 20% faster with 1 queue than with 8
  Error error = {};
  if (command(argc, argv, &error) && check_standard_output(&error)) return 0;
  progress_erase();
  if (error.message[0]) fprintf(stderr, "drumsynth: %s\n", error.message);
  return error.code == ERROR_USAGE ? 2 : 1;
}

[[nodiscard]] static bool parse_command_name(void *command_name, int, const char *text, Error *) {
  *(const char **)command_name = text;
  return true;
}

bool run_subcommand(const NamedCommand *commands, size_t command_count, const char *usage,
                    const char *description, int argc, char **argv, Error *error) {
  struct argp_option help_entries[command_count + 2];
  memset(help_entries, 0, sizeof help_entries);
  help_entries[0].doc = "Commands:";
  for (size_t i = 0; i < command_count; i++)
    help_entries[i + 1] = (struct argp_option){
        .name = commands[i].name, .flags = OPTION_DOC | OPTION_NO_USAGE, .doc = commands[i].summary};

  // Parses only argv[1]; the subcommand parses the rest. Without arguments, shows the help.
  const char *name = "";
  char *first_arguments[] = {argv[0], argc > 1 && strcmp(argv[1], "help") != 0 ? argv[1] : "--help", nullptr};
  OptionGroup group = {help_entries, parse_command_name, &name};
  if (!parse_options(&group, 1, usage, description, 2, first_arguments, error)) return false;
  int index = find_name_index("command", name, commands, command_count, sizeof *commands, error);
  if (index < 0) {
    error->code = ERROR_USAGE;
    return false;
  }
  char full_name[64];
  snprintf(full_name, sizeof full_name, "%s %s", argv[0], commands[index].name);
  argv[1] = full_name;
  return commands[index].run(argc - 1, argv + 1, error);
}
