#include "base/memory.h"

#include <stdlib.h>

// The address of the underlying block is stored just before the aligned memory.
void *allocate_aligned(size_t byte_count, size_t alignment, Error *error) {
  alignment = MAX(alignment, sizeof(void *));
  char *block = allocate_zeroed(1, MIN(byte_count, SIZE_MAX - alignment) + alignment, error);
  if (!block) return nullptr;
  void **memory = (void **)(block + alignment - (uintptr_t)block % alignment);
  memory[-1] = block;
  return memory;
}

void free_aligned(void *memory) {
  if (memory) free(((void **)memory)[-1]);
}
