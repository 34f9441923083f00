// Atomic file output, tested mostly through `drumsynth hit`.
#define SUITE "output_file"
#include "file/output_file.h"

#include <signal.h>
#include <stdlib.h>

#include "support/shell.h"

#define HIT "drumsynth hit --grid 8 --steps 30000"

static void assert_only_existing_file_remains(const char *name) {
  ck_assert_str_eq(SHELL_OK("cat %s; ls -A | wc -l", name), "older1\n");
}

TEST(the_same_command_gives_the_same_bytes_in_a_file_a_pipe_or_a_fifo) {
  SHELL_OK(HIT " --bits float -o a.wav && ! grep -q PEAK a.wav && " HIT " --bits float -o - | cmp - a.wav");
  SHELL_OK("mkfifo fifo; " HIT " --bits float -o fifo & cmp fifo a.wav && wait $! && test -p fifo");
}

TEST(a_link_is_written_through_and_permissions_are_kept) {
  SHELL_OK(
      "mkdir d; echo older >d/a.wav; chmod 640 d/a.wav; ln -s a.wav d/link.wav; ln -s d/new.wav "
      "dangling.wav");
  SHELL_OK(HIT " -o d/link.wav && " HIT " -o dangling.wav && cmp d/a.wav d/new.wav");
  ck_assert_str_eq(SHELL_OK("stat -c %%a d/a.wav; readlink d/link.wav dangling.wav"),
                   "640\na.wav\nd/new.wav\n");
}

TEST(a_missing_directory_or_a_full_device_gives_a_one_line_error) {
  assert_rejected(run_shell(HIT " -o nowhere/a.wav"), 1, "nowhere/a.wav: no such directory");
  assert_rejected(run_shell("mkdir d; " HIT " -o d"), 1, "directory");
  assert_rejected(run_shell(HIT " -o - >/dev/full"), 1, "No space left");
  assert_rejected(run_shell(HIT " --print >/dev/full"), 1, "No space left");
}

// The limit falls in the middle of the file, and then within its last kilobyte.
static const char *const output_names[] = {"a.wav", "a.flac", "a.aiff"};
TEST_EACH(a_full_disk_preserves_the_existing_file, output_names) {
  const char *name = output_names[_i];
  SHELL_OK(HIT " -o %s && echo $((($(stat -c %%s %s) - 1) / 1024)) >../limit; printf older >%s", name, name,
           name);
  assert_rejected(run_shell("ulimit -f 8; " HIT " -o %s", name), 1, "cannot write");
  assert_rejected(run_shell("ulimit -f $(cat ../limit); " HIT " -o %s", name), 1, "cannot write");
  assert_only_existing_file_remains(name);
}

TEST(an_interruption_preserves_the_existing_file) {
  CommandResult result = run_shell(
      "printf older >a.wav; drumsynth hit --backend cpu --seconds 600 -o a.wav & "
      "until compgen -G '.drumsynth-*' >/dev/null; do sleep 0.01; done; kill -INT $!; wait $!");
  assert_rejected(result, 130, "interrupted");
  assert_only_existing_file_remains("a.wav");
}

TEST(a_kill_preserves_the_existing_file) {
  ck_assert_str_eq(SHELL_OK("printf older >a.wav; drumsynth hit --backend cpu --seconds 600 -o a.wav & "
                            "until [ -s .drumsynth-* ]; do sleep 0.01; done; kill -KILL $!; wait; cat *"),
                   "older");
}

TEST(standard_output_that_is_closed_or_appended_to_corrupts_no_file) {
  assert_rejected(run_shell("printf older >a.wav; " HIT " --print -o a.wav >&-"), 1, "standard output");
  assert_only_existing_file_remains("a.wav");
  ck_assert_str_eq(SHELL_OK(HIT " -o /dev/stdout >>a.wav; head -c 9 a.wav"), "olderRIFF");
}

TEST(a_closed_pipe_ends_the_command_quietly) {
  CommandResult result =
      run_shell("printf older >a.wav; drumsynth hit --grid 8 --seconds 600 --print -o a.wav | head -n 1");
  ck_assert_str_eq(result.stderr_text, "");
  assert_only_existing_file_remains("a.wav");
}

TEST(a_failure_of_either_output_preserves_the_existing_other_output) {
  assert_rejected(
      run_shell("printf older >a.wav; ulimit -f 8; drumsynth hit conga --steps 100 -o a.wav --picture a.png"),
      1, "cannot write a.png");
  assert_only_existing_file_remains("a.wav");
  assert_rejected(
      run_shell("mv a.wav a.png; drumsynth hit conga --steps 100 -o - --picture a.png >/dev/full"), 1,
      "No space left");
  assert_only_existing_file_remains("a.png");
}

TEST(a_transaction_changes_nothing_until_it_commits) {
  write_text("a", "old");
  write_text("stale", "stale");
  for (int should_commit = 0; should_commit < 2; should_commit++) {
    output_begin_transaction();
    ASSERT_OK(write_whole_file("a", "A", 1, &error) && write_whole_file("b", "B", 1, &error) &&
              output_schedule_removal("stale", &error));
    char *text = read_text("a");
    ck_assert_str_eq(text, "old");
    free(text);
    ck_assert(output_end_transaction(should_commit, &error) == should_commit);
    ck_assert_str_eq(SHELL_OK("ls -A; cat *"), should_commit ? "a\nb\nAB" : "a\nstale\noldstale");
  }
}

static volatile sig_atomic_t signal_count;
static void count_signal(int signal_number) { signal_count += signal_number == SIGUSR1; }

TEST(a_signal_is_delivered_only_after_the_outermost_unblock) {
  signal(SIGUSR1, count_signal);
  output_block_signals();
  raise(SIGUSR1);
  ASSERT_OK(write_whole_file("a", "A", 1, &error));
  ck_assert_int_eq(signal_count, 0);
  output_unblock_signals();
  ck_assert_int_eq(signal_count, 1);
}

TEST(printing_needs_no_temporary_file) {
  ck_assert_str_eq(SHELL_OK("(ulimit -f 0; echo 4 | drumsynth invert - 2>/dev/null) | cat"), "0.25\n");
}

TEST(sound_for_a_pipe_is_buffered_in_tmpdir_or_else_in_memory) {
  SHELL_OK(HIT " -o a.wav && TMPDIR=$PWD/missing " HIT " -o - | cmp - a.wav");
  ck_assert_str_eq(
      SHELL_OK(
          "mkdir scratch; TMPDIR=$PWD/scratch drumsynth hit --backend cpu --seconds 600 -o - >/dev/null & "
          "for _ in {1..1000}; do ls -l /proc/$!/fd | grep -o 'scratch/drumsynth.*deleted' >found && break; "
          "sleep 0.01; done; "
          "kill $!; wait; ls -A scratch; wc -l <found"),
      "1\n");
}
