// Libraries that are slow to load, and so are loaded only by the command that needs them.
#pragma once

#include <dlfcn.h>

#include "base/error.h"

typedef struct SymbolImport {
  const char *name;
  void *pointer; // the address of the function pointer to set
} SymbolImport;

// A library's functions are listed once, as LIST(name) in an X macro. These expand each name to a struct
// member, and to the SymbolImport that sets that member.
#define IMPORT_MEMBER(name) typeof(name) *name; // NOLINT(bugprone-macro-parentheses): it is a declaration
#define IMPORT_INTO(table, name) {#name, &(table).name},

// Resolves a library's symbols in the library itself before the global scope, whose search costs OpenBLAS 2
// ms. The sanitizers do not support RTLD_DEEPBIND.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define PREFER_OWN_SYMBOLS 0
#else
#define PREFER_OWN_SYMBOLS RTLD_DEEPBIND
#endif

// The library is never unloaded. `imports` may also name functions of its dependencies. `flags` is 0 or
// PREFER_OWN_SYMBOLS.
[[nodiscard]] bool shared_library_load(const char *file_name, int flags, const SymbolImport *imports,
                                       size_t import_count, Error *error);
