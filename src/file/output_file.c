#include "file/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file/protected_input.h"
#include "file/temporary_file.h"

static constexpr int MAX_TEMPORARY_FILES = 256;
static constexpr int MAX_SYMBOLIC_LINKS = 40;

struct OutputFile {
  FILE *stream;
  FILE *device;                  // the pipe or device that gets a copy of a seekable stream
  const char *name;              // as the user gave it
  char target_path[PATH_MAX];    // with symbolic links followed
  char temporary_path[PATH_MAX]; // empty if there is no temporary file to remove
  bool replaces_file;
  bool is_removal;  // the target is to be removed instead of written
  OutputFile *next; // in the transaction
};

static struct {
  bool is_open;
  OutputFile *first;
} transaction;

// A signal mask covers one thread only, so a handler on any other thread waits for RENAMING to end.
enum { IDLE, RENAMING, TERMINATING };
static atomic_int process_state;
static int signal_block_depth;
static sigset_t saved_signal_mask;

void output_block_signals(void) {
  if (signal_block_depth++ > 0) return;
  sigset_t all_signals;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_BLOCK, &all_signals, &saved_signal_mask);
  // If a handler is already removing the files, it is about to end the process.
  while (!atomic_compare_exchange_strong(&process_state, &(int){IDLE}, RENAMING)) pause();
}

void output_unblock_signals(void) {
  if (--signal_block_depth > 0) return;
  process_state = IDLE;
  pthread_sigmask(SIG_SETMASK, &saved_signal_mask, nullptr);
}

static _Atomic(const OutputFile *) pending_outputs[MAX_TEMPORARY_FILES];

// Sets errno and returns false.
static bool fail_with_errno(int error_code) {
  errno = error_code;
  return false;
}

static bool replace_pending_output(const OutputFile *old_output, const OutputFile *new_output) {
  for (int i = 0; i < MAX_TEMPORARY_FILES; i++) {
    const OutputFile *expected = old_output;
    if (atomic_compare_exchange_strong(&pending_outputs[i], &expected, new_output)) return true;
  }
  return fail_with_errno(EMFILE);
}

void output_remove_temporary_files(void) {
  while (!atomic_compare_exchange_strong(&process_state, &(int){IDLE}, TERMINATING) &&
         process_state != TERMINATING)
    poll(nullptr, 0, 1);
  for (int i = 0; i < MAX_TEMPORARY_FILES; i++) {
    const OutputFile *output = pending_outputs[i];
    if (output) unlink(output->temporary_path);
  }
}

// Replaces the last component of `path` with `name`, or all of `path` if `name` is absolute.
[[nodiscard]] static bool replace_last_component(char path[PATH_MAX], const char *name) {
  char *slash = strrchr(path, '/');
  char *component = slash && name[0] != '/' ? slash + 1 : path;
  int capacity = (int)(path + PATH_MAX - component);
  if (snprintf(component, (size_t)capacity, "%s", name) >= capacity) return fail_with_errno(ENAMETOOLONG);
  return true;
}

// Unlike realpath(), this also follows a link to a file that does not exist yet.
[[nodiscard]] static bool resolve_symbolic_links(char path[PATH_MAX]) {
  for (int link_count = 0; link_count < MAX_SYMBOLIC_LINKS; link_count++) {
    char link[PATH_MAX] = "";
    if (readlink(path, link, sizeof link - 1) < 0) return errno == EINVAL || errno == ENOENT;
    if (!replace_last_component(path, link)) return false;
  }
  return fail_with_errno(ELOOP);
}

bool is_same_file(const char *path, const char *other_path) {
  struct stat a, b;
  return stat(path, &a) == 0 && stat(other_path, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// Targets may not exist yet, so inodes cannot be compared. Two are the same if they have the same base name
// and one's temporary file is in the other's directory.
static bool is_pending_target(const char *target_path) {
  for (int i = 0; i < MAX_TEMPORARY_FILES; i++) {
    const OutputFile *other = pending_outputs[i];
    char sibling_path[PATH_MAX];
    if (!other || strcmp(basename(other->target_path), basename(target_path)) != 0) continue;
    memcpy(sibling_path, target_path, PATH_MAX);
    if (replace_last_component(sibling_path, basename(other->temporary_path)) &&
        is_same_file(sibling_path, other->temporary_path))
      return true;
  }
  return false;
}

bool generate_temporary_name(char name[TEMPORARY_NAME_SIZE]) {
  unsigned long long random_bits = 0;
  if (getentropy(&random_bits, sizeof random_bits) != 0) return false;
  snprintf(name, TEMPORARY_NAME_SIZE, ".drumsynth-%016llx", random_bits);
  return true;
}

[[nodiscard]] static bool open_temporary_stream(OutputFile *output, const struct stat *existing) {
  if (!replace_last_component(output->target_path, output->name) ||
      !resolve_symbolic_links(output->target_path))
    return false;
  if (is_pending_target(output->target_path)) return fail_with_errno(EEXIST);
  if (existing && access(output->target_path, W_OK) != 0) return false;

  char temporary_name[TEMPORARY_NAME_SIZE];
  if (!generate_temporary_name(temporary_name)) return false;
  memcpy(output->temporary_path, output->target_path, PATH_MAX);
  if (!replace_last_component(output->temporary_path, temporary_name) ||
      !replace_pending_output(nullptr, output)) {
    output->temporary_path[0] = 0;
    return false;
  }
  output->stream = fopen(output->temporary_path, "w+bxe");
  output->replaces_file = existing != nullptr;
  // A failure is ignored because some file systems do not support permissions.
  if (output->stream && existing) fchmod(fileno(output->stream), existing->st_mode & ACCESSPERMS);
  return output->stream != nullptr;
}

[[nodiscard]] static FILE *duplicate_standard_output(void) {
  const int descriptor = dup(STDOUT_FILENO);
  return descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
}

[[nodiscard]] static bool open_output_stream(OutputFile *output, bool must_be_seekable) {
  struct stat existing;
  bool is_stdout = strcmp(output->name, "-") == 0 || strcmp(output->name, "/dev/stdout") == 0;
  bool exists = stat(output->name, &existing) == 0;
  if (!output->name[0]) return fail_with_errno(ENOENT);
  if (!is_stdout && (!exists || S_ISREG(existing.st_mode)))
    return open_temporary_stream(output, exists ? &existing : nullptr);
  output->stream = is_stdout ? duplicate_standard_output() : fopen(output->name, "wbe");
  if (output->stream && must_be_seekable) {
    output->device = output->stream;
    output->stream = open_temporary_file();
  }
  return output->stream != nullptr;
}

[[nodiscard]] static OutputFile *allocate_output(const char *path, Error *error) {
  if (!check_not_input(path, error)) return nullptr;
  OutputFile *output = allocate_zeroed(1, sizeof *output + strlen(path) + 1, error);
  if (output) output->name = memcpy(output + 1, path, strlen(path) + 1);
  return output;
}

[[nodiscard]] static OutputFile *open_output(const char *path, bool must_be_seekable, Error *error) {
  OutputFile *output = allocate_output(path, error);
  if (!output || open_output_stream(output, must_be_seekable)) return output;
  error_set(error, "cannot write %s: %s", path,
            errno == ENOENT   ? "no such directory"
            : errno == EEXIST ? "the same path is given for two outputs"
                              : strerror(errno));
  output_discard(output);
  return nullptr;
}

OutputFile *output_open(const char *path, Error *error) { return open_output(path, false, error); }
OutputFile *output_open_seekable(const char *path, Error *error) { return open_output(path, true, error); }

FILE *output_get_stream(const OutputFile *output) { return output->stream; }

[[nodiscard]] static bool copy_to_device(OutputFile *output) {
  char bytes[1 << 16];
  if (fseek(output->stream, 0, SEEK_SET) != 0) return false;
  while (!feof(output->stream) && !ferror(output->stream)) {
    const size_t size = fread(bytes, 1, sizeof bytes, output->stream);
    if (fwrite(bytes, 1, size, output->device) != size) return false;
  }
  return !ferror(output->stream) && fflush(output->device) == 0;
}

// Does everything that can fail for lack of space.
[[nodiscard]] static bool flush_and_close_output(OutputFile *output) {
  if (fflush(output->stream) != 0 || ferror(output->stream)) return false;
  if (output->device) return true;
  // The new bytes reach the disk before the old ones are released.
  if (output->replaces_file && fdatasync(fileno(output->stream)) != 0) return false;
  FILE *stream = output->stream;
  output->stream = nullptr;
  return fclose(stream) == 0;
}

static bool report_write_error(const OutputFile *output, Error *error) {
  return FAIL(error, "cannot write %s: %m", output->name);
}

static void add_to_transaction(OutputFile *output) {
  OutputFile **end = &transaction.first;
  while (*end) end = &(*end)->next;
  *end = output;
}

bool output_commit(OutputFile *output, Error *error) {
  if (!flush_and_close_output(output)) {
    report_write_error(output, error);
    output_discard(output);
    return false;
  }
  add_to_transaction(output);
  if (transaction.is_open) return true;
  return output_end_transaction(true, error);
}

bool output_schedule_removal(const char *path, Error *error) {
  OutputFile *output = allocate_output(path, error);
  if (!output) return false;
  output->is_removal = true;
  add_to_transaction(output);
  return true;
}

void output_begin_transaction(void) { transaction.is_open = true; }

[[nodiscard]] static bool apply_to_directory(const OutputFile *output, Error *error) {
  if (output->is_removal) {
    if (unlink(output->name) == 0 || errno == ENOENT) return true;
    return FAIL(error, "cannot remove %s: %m", output->name);
  }
  if (!output->temporary_path[0] || rename(output->temporary_path, output->target_path) == 0) return true;
  return report_write_error(output, error);
}

bool output_end_transaction(bool ok, Error *error) {
  // A pipe can block or fail, so it comes before any rename, while signals are still delivered.
  for (OutputFile *output = transaction.first; ok && output; output = output->next)
    if (output->device && !copy_to_device(output)) ok = report_write_error(output, error);
  output_block_signals();
  for (const OutputFile *output = transaction.first; ok && output; output = output->next)
    ok = apply_to_directory(output, error);
  output_unblock_signals();
  while (transaction.first) {
    OutputFile *output = transaction.first;
    transaction.first = output->next;
    output_discard(output);
  }
  transaction.is_open = false;
  return ok;
}

void output_discard(OutputFile *output) {
  if (!output) return;
  if (output->stream) fclose(output->stream);
  if (output->device) fclose(output->device);
  if (output->temporary_path[0]) {
    unlink(output->temporary_path);
    replace_pending_output(output, nullptr);
  }
  free(output);
}

bool write_whole_file(const char *path, const void *bytes, size_t size, Error *error) {
  OutputFile *output = output_open(path, error);
  if (!output) return false;
  fwrite(bytes, 1, size, output->stream); // the commit reports a failure
  return output_commit(output, error);
}
