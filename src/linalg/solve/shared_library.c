#include "linalg/solve/shared_library.h"

#include <string.h>

bool shared_library_load(const char *file_name, int flags, const SymbolImport *imports, size_t import_count,
                         Error *error) {
  void *library = dlopen(file_name, RTLD_LAZY | RTLD_GLOBAL | flags);
  if (!library) return FAIL(error, "%s", dlerror());
  for (size_t i = 0; i < import_count; i++) {
    void *function = dlsym(library, imports[i].name);
    if (!function) return FAIL(error, "%s", dlerror());
    memcpy(imports[i].pointer, &function, sizeof function);
  }
  return true;
}
