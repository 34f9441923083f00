// Runs the built programs through a shell, and reads their output files.
#pragma once

#include <sndfile.h>

#include "support/testing.h"

typedef struct CommandResult {
  int status;
  const char *stdout_text, *stderr_text; // valid until the next command
} CommandResult;

// Runs a bash command in the test's directory, with the programs under test on the PATH.
CommandResult run_shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Asserts that the command succeeds, and returns its standard output.
#define SHELL_OK(...) assert_success_and_get_output(run_shell(__VA_ARGS__))
const char *assert_success_and_get_output(CommandResult result);

// Asserts the exit status, and a single line on standard error that contains `expected_text`.
void assert_rejected(CommandResult result, int expected_status, const char *expected_text);

// Runs `meson install` into ./root.
void install_project(void);

void write_text(const char *path, const char *text);

// The caller frees each result.
char *read_text(const char *path);
float *read_sound(const char *path, SF_INFO *info);
