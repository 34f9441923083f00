// The examples of the README and of each --help, run in a copy of samples/.
#define SUITE "examples"
#include <stdlib.h>

#include "support/shell.h"

// Extra flags that shorten the long-running examples.
static const struct {
  const char *substring, *flags;
} shortening_flags[] = {
    {"drumsynth fit ", "--tries 1"},
    {"bench membrane", "--grid 16 --steps 16"},
    {"export standard", "--layers 1 --variations 1 --rate 8000"},
    {"export snare", "--layers 2 --variations 1"},
};

static void run_example(const char *line) {
  const char *flags = "";
  for (size_t i = 0; i < COUNT_OF(shortening_flags); i++)
    if (strstr(line, shortening_flags[i].substring)) flags = shortening_flags[i].flags;
  if (!strstr(line, "drumsynth play")) {
    const CommandResult result = run_shell("%s %s", line, flags);
    ck_assert_msg(result.status == 0, "%s: %s", line, result.stderr_text);
  } else {
    assert_rejected(run_shell("%s", line), 1, "no sound device"); // the last check that `play` makes
  }
}

static int run_examples(const char *lines) {
  char *copy = strdup(lines), *rest = copy;
  int example_count = 0;
  SHELL_OK("cp %s/samples/* .", SOURCE_DIRECTORY);
  for (const char *line; *(line = strsep(&rest, "\n")); example_count++) run_example(line);
  free(copy);
  return example_count;
}

TEST_REQUIRING(REQUIRES_SOURCE | REQUIRES_PLAIN_BUILD, the_readme_examples_succeed) {
  const char *lines = SHELL_OK(
      "sed -nE 's/ +#.*//; s,samples/,,g; s,^    (scripts/run|build/drumsynth) ,drumsynth ,p' %s/README.md",
      SOURCE_DIRECTORY);
  ck_assert_int_ge(run_examples(lines), 6);
}

TEST_REQUIRING(REQUIRES_SOURCE | REQUIRES_PLAIN_BUILD, each_help_text_has_examples_that_succeed) {
  const char *lines = SHELL_OK(
      "examples() { drumsynth $* --help >../help; sed '1,/^Example/d' ../help | grep . || return;"
      "  for c in $(sed -n '/^ Commands:/,/^$/s/^  \\([a-z]\\+\\) .*/\\1/p' ../help); do"
      "    examples $* $c || return; done; };"
      "examples >../all && awk '!seen[$0]++' ../all");
  ck_assert_int_ge(run_examples(lines), 20);
}
