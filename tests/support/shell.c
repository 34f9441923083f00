#include "support/shell.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "file/input_file.h"
#include "file/output_file.h"

char *read_text(const char *path) {
  size_t size = 0;
  char *text = read_whole_file(path, 1 << 24, &size, &error);
  ASSERT_OK(text);
  return text;
}

void write_text(const char *path, const char *text) {
  ASSERT_OK(write_whole_file(path, text, strlen(text), &error));
}

float *read_sound(const char *path, SF_INFO *info) {
  *info = (SF_INFO){};
  SNDFILE *file = sf_open(path, SFM_READ, info);
  ck_assert_msg(file, "%s: %s", path, sf_strerror(nullptr));
  float *samples = allocate_zeroed((size_t)(info->frames * info->channels), sizeof(float), &error);
  ck_assert_int_eq(sf_readf_float(file, samples, info->frames), info->frames);
  sf_close(file);
  return samples;
}

CommandResult run_shell(const char *format, ...) {
  static char *out, *err;
  char command[4096];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(command, sizeof command, format, arguments);
  va_end(arguments);

  pid_t child = fork();
  if (child == 0) {
    execlp("bash", "bash", "-c", "PATH=$0:$PATH; exec </dev/null >../out 2>../err; eval \"$1\"",
           get_build_directory(), command, nullptr);
    _exit(127);
  }
  int status = 0;
  ck_assert_int_eq(waitpid(child, &status, 0), child);
  free(out);
  free(err);
  out = read_text("../out");
  err = read_text("../err");
  return (CommandResult){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out, err};
}

const char *assert_success_and_get_output(CommandResult result) {
  ck_assert_msg(result.status == 0, "exit %d: %.500s%.500s", result.status, result.stderr_text,
                result.stdout_text);
  return result.stdout_text;
}

void assert_rejected(CommandResult result, int expected_status, const char *expected_text) {
  const char *line_end = strchr(result.stderr_text, '\n');
  ck_assert_msg(result.status == expected_status && strstr(result.stderr_text, expected_text) && line_end &&
                    !line_end[1],
                "expected exit %d and one line with '%s', got exit %d and '%.500s'", expected_status,
                expected_text, result.status, result.stderr_text);
}

void install_project(void) {
  SHELL_OK(SOURCE_DIRECTORY "/scripts/meson install -C %s --no-rebuild --quiet --destdir $PWD/root",
           get_build_directory());
}
