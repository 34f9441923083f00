// Scratch storage that is released when it is closed or the process ends.
#pragma once

#include <stdio.h>

// Like tmpfile(), but in $TMPDIR (default /tmp), or in memory if that directory is not writable.
// Returns nullptr and sets errno on failure.
[[nodiscard]] FILE *open_temporary_file(void);
