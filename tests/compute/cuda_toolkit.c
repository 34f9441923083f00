// The scripts that find nvcc and check its kernels, against a mock nvcc.
#define SUITE "cuda_toolkit"
#include "support/shell.h"

#define FIND_CUDA "'" SOURCE_DIRECTORY "/scripts/find-cuda' "

// Like the real one, it finds its headers only if it is run from its toolkit. `host_pattern` is a shell
// pattern that its arguments must match.
static void create_mock_nvcc(const char *toolkit, const char *release, const char *host_pattern) {
  SHELL_OK(
      "mkdir -p %s/bin %s/include && cat >%s/bin/nvcc <<'END' && chmod +x %s/bin/nvcc\n"
      "#!/bin/sh\n"
      "top=$(dirname \"$0\")/..\n"
      "[ \"$1\" != --version ] || exec echo 'Cuda compilation tools, release %s, V0'\n"
      "[ -d \"$top/include\" ] || { echo 'fatal error: cuda_runtime.h: No such file'; exit 1; }\n"
      "case \"$*\" in %s) ;; *) echo '#error -- unsupported GNU version! Use an older one'; exit 1; esac\n"
      "echo \"#$ INCLUDES=\\\"-I$top/include\\\"  \"\n"
      "echo \"#$ LIBRARIES=  \\\"-L$top/lib64/stubs\\\" \\\"-L$top/lib64\\\"\"\n"
      "END",
      toolkit, toolkit, toolkit, toolkit, release, host_pattern);
}

static void assert_contains(const char *text, const char *expected) {
  ck_assert_msg(strstr(text, expected), "expected '%s' in '%s'", expected, text);
}

TEST_REQUIRING(REQUIRES_SOURCE, an_nvcc_that_is_too_old_is_skipped) {
  create_mock_nvcc("old", "11.8", "*");
  create_mock_nvcc("new", "12.0", "*");
  assert_rejected(run_shell(FIND_CUDA "old/bin/nvcc"), 1, "is release 11.8");
  assert_contains(SHELL_OK(FIND_CUDA "old/bin/nvcc new/bin/nvcc"), "nvcc=new/bin/nvcc\n");
}

TEST_REQUIRING(REQUIRES_SOURCE, the_toolkit_is_found_through_a_link_or_a_wrapper) {
  create_mock_nvcc("cuda", "13.0", "*");
  write_text("wrapper", "#!/bin/sh\nexec cuda/bin/nvcc \"$@\"\n");
  SHELL_OK("chmod +x wrapper && mkdir bin && ln -s ../cuda/bin/nvcc bin/nvcc");
  assert_contains(SHELL_OK(FIND_CUDA "bin/nvcc"), "/cuda/bin/../include\n");
  ck_assert_str_eq(
      SHELL_OK(FIND_CUDA "./wrapper"),
      "nvcc=./wrapper\ninclude_directory=cuda/bin/../include\nlibrary_directory=cuda/bin/../lib64\n");
}

TEST_REQUIRING(REQUIRES_SOURCE, the_newest_host_compiler_that_nvcc_accepts_is_used) {
  create_mock_nvcc("cuda", "13.0", "*mock/g++-9*|*mock/g++-101*");
  SHELL_OK("mkdir mock && for version in 9 101 102; do ln -s /bin/true mock/g++-$version; done");
  const CommandResult result = run_shell("PATH=$PWD/mock:$PATH " FIND_CUDA "cuda/bin/nvcc");
  ck_assert_int_eq(result.status, 0);
  assert_contains(result.stdout_text, "/mock/g++-101\n");
  assert_contains(result.stderr_text, "(unsupported GNU version), so it uses");
}

TEST_REQUIRING(REQUIRES_SOURCE, an_nvcc_that_rejects_every_host_compiler_is_reported) {
  create_mock_nvcc("cuda", "13.0", "none");
  assert_rejected(run_shell(FIND_CUDA "cuda/bin/nvcc"), 1,
                  "every installed host compiler (unsupported GNU version)");
}

static CommandResult run_register_check_on_mock_kernel(const char *launch_bound, int register_count) {
  write_text("nvcc",
             "#!/bin/bash\n"
             "while [ \"$1\" != --keep-dir ]; do shift || exit; done\n"
             "printf '.entry kernel(\\n)\\n%s\\n' \"$BOUND\" >\"$2/kernel.ptx\"\n"
             "echo \"ptxas info    : Compiling entry function 'kernel' for 'sm_75'\" >&2\n"
             "echo \"ptxas info    : Used $REGISTERS registers, used 0 barriers\" >&2\n");
  return run_shell("chmod +x nvcc && BOUND='%s' REGISTERS=%d '" SOURCE_DIRECTORY
                   "/scripts/check-registers' ./nvcc",
                   launch_bound, register_count);
}

TEST_REQUIRING(REQUIRES_SOURCE, a_kernel_must_have_registers_for_its_largest_block) {
  ck_assert_int_eq(run_register_check_on_mock_kernel("", 64).status, 0);
  assert_rejected(run_register_check_on_mock_kernel("", 65), 1,
                  "kernel on sm_75: 65 registers; a block of 1024 threads allows 64");
  ck_assert_int_eq(run_register_check_on_mock_kernel(".maxntid 384, 1, 1", 168).status, 0);
  assert_rejected(run_register_check_on_mock_kernel(".maxntid 384, 1, 1", 169), 1, "384 threads allows 168");
}
