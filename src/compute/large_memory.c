#include "compute/large_memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

void *allocate_pages(size_t bytes, Error *error) {
  void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    error_set_out_of_memory(error, bytes);
    return nullptr;
  }
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void free_pages(void *memory, size_t bytes) {
  if (memory) munmap(memory, bytes);
}

void *allocate_large(size_t bytes, Error *error) {
  constexpr size_t HUGE_PAGE_BYTES = 2 << 20;
  if (bytes < HUGE_PAGE_BYTES) return allocate_zeroed(bytes, 1, error);
  void *memory = aligned_alloc(HUGE_PAGE_BYTES, ROUND_UP(bytes, HUGE_PAGE_BYTES));
  if (!memory) {
    error_set_out_of_memory(error, bytes);
    return nullptr;
  }
  madvise(memory, ROUND_UP(bytes, HUGE_PAGE_BYTES), MADV_HUGEPAGE);
  return memory;
}

void heap_prepare_for_large_blocks(void) {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  free(allocate_large(256 << 20, &(Error){})); // address space only: pages fault in on first use
}
