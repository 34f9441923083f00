// Converts arbitrary text to part of a file name that is valid for any file system and any SFZ parser.
#pragma once

#include <stddef.h>

// Keeps letters and digits of any script, single spaces and some punctuation. Any other character becomes _,
// so `name` cannot contain an opcode, a header, a comment or a path separator. It is never longer than
// `text`.
void sanitize_file_name(const char *text, char *name, size_t size);
