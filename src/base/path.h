// String operations on paths. None accesses the file system.
//
// A backslash is a separator on Windows. Elsewhere it is valid in a file name, so it is a separator only in
// an absolute Windows path, as in a state that was saved there.
#pragma once

#include <stdio.h>
#include <string.h>

// A name without a dot or a separator refers to a built-in preset or kit.
bool is_path(const char *name);

// Returns the part of `path` after its last separator.
const char *get_file_name(const char *path);

// Returns the extension including its dot, or an empty string.
const char *get_extension(const char *path);

// Ignores ASCII case.
bool has_extension(const char *path, const char *extension);

// Resolves `path` against the directory of the file `origin`. An empty `origin` leaves it unchanged.
void resolve_relative_path(const char *origin, const char *path, char *result, size_t size);
