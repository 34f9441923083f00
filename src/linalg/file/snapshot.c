#include "linalg/file/snapshot.h"

#include <fcntl.h>
#include <unistd.h>

#include "compute/parallel_for.h"

#define FILE_CHANGED "the file changed while it was being read; run the command again"

typedef struct ReadRequest {
  int descriptor;
  size_t offset, size;
  char *buffer;
} ReadRequest;

bool snapshot_open(const char *path, Snapshot *snapshot, Error *error) {
  snapshot->descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (snapshot->descriptor < 0) return FAIL(error, "%m");
  if (fstat(snapshot->descriptor, &snapshot->status) == 0) return true;
  error_set(error, "%m");
  snapshot_close(snapshot);
  return false;
}

void snapshot_close(Snapshot *snapshot) { close(snapshot->descriptor); }

[[nodiscard]] static bool read_file_block(void *context, size_t index, Error *error) {
  const ReadRequest *request = context;
  const size_t end = MIN((index + 1) * SNAPSHOT_BLOCK_BYTES, request->size);
  for (size_t position = index * SNAPSHOT_BLOCK_BYTES; position < end;) {
    const ssize_t byte_count = pread(request->descriptor, request->buffer + position, end - position,
                                     (off_t)(request->offset + position));
    if (byte_count < 0) return FAIL(error, "%m");
    if (byte_count == 0) return FAIL(error, FILE_CHANGED);
    position += (size_t)byte_count;
  }
  return true;
}

bool snapshot_read(const Snapshot *snapshot, size_t offset, size_t size, void *buffer, int worker_count,
                   Error *error) {
  ReadRequest request = {snapshot->descriptor, offset, size, buffer};
  if (!run_parallel_for(DIVIDE_ROUND_UP(size, SNAPSHOT_BLOCK_BYTES), worker_count, read_file_block, &request,
                        error))
    return false;
  struct stat current;
  const struct stat *original = &snapshot->status;
  if (fstat(snapshot->descriptor, &current) != 0) return FAIL(error, "%m");
  const bool is_unchanged = current.st_size == original->st_size &&
                            current.st_mtim.tv_sec == original->st_mtim.tv_sec &&
                            current.st_mtim.tv_nsec == original->st_mtim.tv_nsec;
  if (!is_unchanged) return FAIL(error, FILE_CHANGED);
  return true;
}
