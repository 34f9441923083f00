#define SUITE "cli_threads"
#include "support/shell.h"

static const char *const launches[][2] = {
    {"--grid 1,2 --block 2,,2",
     "blockIdx        threadIdx       global index\n"
     "(0,0,0)         (0,0,0)         0\n(0,0,0)         (1,0,0)         1\n"
     "(0,0,0)         (0,0,1)         2\n(0,0,0)         (1,0,1)         3\n"
     "(0,1,0)         (0,0,0)         4\n(0,1,0)         (1,0,0)         5\n"
     "(0,1,0)         (0,0,1)         6\n(0,1,0)         (1,0,1)         7\n"},
    {"--grid 3,4,5 --block 6,7,8 | grep -F '(2,1,3)         (5,0,4)'",
     "(2,1,3)         (5,0,4)         13949\n"},
    {"--grid 2 --block 3 --add 5", "0 11 22 33 44\nmissed: 0 of 5\nwritten twice or more: 0 of 5\n"},
    {"--grid 3 --block 2 --add 6 --index thread-x",
     "0 11 . . . .\nmissed: 4 of 6, elements 2 to 5\nwritten twice or more: 2 of 6, elements 0 to 1 (3 "
     "times)\n"},
    {"--block 5 --add 2x3",
     " 0 11 22\n11 22  .\nmissed: 1 of 6, element (1,2)\nwritten twice or more: 0 of 6\n"},
    {"--grid 2,2 --block 16,16 --add 32x32 | awk 'NR <= 32 { for (j = 0; j < NF; j++) "
     "right += $(j + 1) == 11 * (NR - 1 + j) } END { print right }'",
     "1024\n"},
    {"--grid 65535 --block 32,32 --add 1 --index thread-x",
     "0\nmissed: 0 of 1\nwritten twice or more: 1 of 1, element 0 (2097120 times)\n"},
};

static void assert_launch_outputs(const char *backend, const char *expected_stderr) {
  for (size_t i = 0; i < COUNT_OF(launches); i++) {
    CommandResult result = run_shell("drumsynth threads --backend %s %s", backend, launches[i][0]);
    ck_assert_str_eq(assert_success_and_get_output(result), launches[i][1]);
    ck_assert_ptr_nonnull(strstr(result.stderr_text, expected_stderr));
  }
}

TEST(threads_are_listed_and_additions_checked) { assert_launch_outputs("cpu", "on the CPU"); }
TEST_REQUIRING(REQUIRES_GPU, the_gpu_kernel_gives_the_same_output_as_the_cpu) {
  assert_launch_outputs("auto", "on the GPU");
}

static const char *const invalid_inputs[][2] = {
    {"--block 1025", "1 to 1024 along x"},
    {"--block 1,1,65", "1 to 64 along z"},
    {"--block 33,32", "1056 threads, and CUDA's limit for a block is 1024"},
    {"--grid 1,65536", "1 to 65535 along y"},
    {"--grid 4294967297", "1 to 2147483647 along x"},
    {"--grid 0", "1 to 2147483647 along x"},
    {"--grid 2147483647,65535,65535 --block 1024", "the limit for a list is 4194304 threads"},
    {"--grid 1,2,3,4", "at most 3 numbers"},
    {"--grid two", "'two' is not a count"},
    {"--add 65536x65536", "1 to 16777216 elements"},
    {"--add 1,024", "is not a length"},
    {"--index threadx", "did you mean 'thread-x'"},
};

TEST_EACH(an_invalid_configuration_is_rejected_with_its_limit, invalid_inputs) {
  assert_rejected(run_shell("drumsynth threads %s", invalid_inputs[_i][0]), 2, invalid_inputs[_i][1]);
}
