// Fault injection for commands that write files: none may lose an existing file or leave a partial one.
#define SUITE "faults"
#include "support/shell.h"

// The output name is appended to each command. Each output is larger than a kilobyte.
static const struct {
  const char *command, *output_name;
} write_commands[] = {
    {"drumsynth hit conga --seconds 0.1 -o", "a.flac"},
    {"drumsynth hit conga --seconds 0.1 -o /dev/null --picture", "a.png"},
    {"drumsynth render ../song.mid --kit conga --rate 8000 -o", "a.wav"},
    {"drumsynth fit ../conga.wav --from conga --tries 1 -o", "a.ini"},
    {"drumsynth convolve ../in.png", "a.png"},
    {"drumsynth convolve ../m.txt", "a.npy"},
    {"drumsynth solve ../m.txt ../m.txt -o", "a.npy"},
    {"drumsynth invert ../m.txt -o", "a.csv"},
    {"drumsynth bench convolve ../in.png >/dev/null --plot", "a.svg"},
};

#define TEST_EACH_WRITE_COMMAND(name) \
  TEST_WITH(name, COUNT_OF(write_commands), REQUIRES_SOURCE | REQUIRES_PLAIN_BUILD, "")

static void create_inputs_and_existing_output(int command_index) {
  SHELL_OK("cp %s/samples/{song.mid,in.png} .. && drumsynth hit conga --seconds 0.2 -o ../conga.wav",
           SOURCE_DIRECTORY);
  SHELL_OK(
      "awk 'BEGIN { for (i = 0; i < 900; i++) printf \"%%f%%s\", rand(), (i + 1) %% 30 ? \" \" : \"\\n\" }' "
      ">../m.txt");
  SHELL_OK("printf older >%s", write_commands[command_index].output_name);
}

// `prefix` ends with a semicolon, or is a command that runs the rest.
static CommandResult run_write_command(const char *prefix, int command_index) {
  return run_shell("%s %s %s", prefix, write_commands[command_index].command,
                   write_commands[command_index].output_name);
}

static void assert_failure_preserves_existing_file(CommandResult result, int command_index,
                                                   const char *expected_text) {
  ck_assert_msg(result.status == 1 && strstr(result.stderr_text, expected_text), "exit %d: %s", result.status,
                result.stderr_text);
  ck_assert_str_eq(SHELL_OK("cat %s; ls -A | wc -l", write_commands[command_index].output_name), "older1\n");
}

TEST_EACH_WRITE_COMMAND(a_full_disk_or_a_read_only_directory_preserves_the_existing_file) {
  create_inputs_and_existing_output(_i);
  assert_failure_preserves_existing_file(run_write_command("ulimit -f 1;", _i), _i, "cannot write");
  // Root ignores permissions unless it drops CAP_DAC_OVERRIDE.
  const char *read_only_prefix =
      "chmod a-w .; trap 'chmod u+w .' EXIT; $([ $UID = 0 ] && echo setpriv --bounding-set -dac_override)";
  assert_failure_preserves_existing_file(run_write_command(read_only_prefix, _i), _i, "Permission denied");
}

TEST_EACH_WRITE_COMMAND(a_link_is_written_through_and_permissions_are_kept) {
  const char *output_name = write_commands[_i].output_name;
  create_inputs_and_existing_output(_i);
  SHELL_OK("mkdir d; mv %1$s d; chmod 604 d/%1$s; ln -s d/%1$s .", output_name);
  assert_success_and_get_output(run_write_command("", _i));
  ck_assert_str_eq(SHELL_OK("test -L %1$s && find d -type f -size +1024c -printf %%m", output_name), "604");
}

TEST_REQUIRING(REQUIRES_SOURCE | REQUIRES_PLAIN_BUILD, a_locale_with_decimal_commas_changes_nothing) {
  SHELL_OK("localedef -i de_DE -f ISO-8859-1 $PWD/de_DE && cp %s/samples/{A,b}.txt .", SOURCE_DIRECTORY);
  ck_assert_str_eq(SHELL_OK("LOCPATH=$PWD LC_ALL=de_DE env printf %%.1f 2"), "2,0");
  SHELL_OK(
      "all() { drumsynth solve A.txt b.txt && drumsynth convolve A.txt - --kernel gaussian:0.7 &&"
      "  drumsynth hit --grid 4 --steps 3 --set lab.rho=0.4 --print-grid && drumsynth info --keys &&"
      "  drumsynth hit conga --decay 0.3 --seconds 0.1 -o -; };"
      "all >plain && LOCPATH=$PWD LC_ALL=de_DE all >comma && cmp plain comma");
}
