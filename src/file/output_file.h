// Atomic file output: data is written to a hidden temporary file in the target's directory, which is renamed
// on commit. One thread at a time may open and close outputs.
#pragma once

#include <stdio.h>

#include "base/error.h"

typedef struct OutputFile OutputFile;

// Fails if `path` is a protected input (file/protected_input.h), or the target of another open output.
// A pipe, a device or "-" (standard output) is written directly, so the stream may not be seekable.
[[nodiscard]] OutputFile *output_open(const char *path, Error *error);

// As output_open(), but the stream is always seekable and readable: a pipe or device gets a copy on commit.
[[nodiscard]] OutputFile *output_open_seekable(const char *path, Error *error);

// The stream belongs to the OutputFile.
FILE *output_get_stream(const OutputFile *output);

// Each takes ownership of the OutputFile. Until a commit has succeeded, an existing file of that name is
// untouched.
[[nodiscard]] bool output_commit(OutputFile *output, Error *error);
void output_discard(OutputFile *output);

// A transaction commits several outputs together. Inside one, output_commit() completes its file but defers
// the rename. Ending it with `ok` renames them all with signals blocked; otherwise it discards them all and
// leaves `error` alone. It returns whether they were committed. Transactions do not nest.
void output_begin_transaction(void);
[[nodiscard]] bool output_end_transaction(bool ok, Error *error);

// Inside a transaction: removes `path` if the transaction commits. Steps run in the order of the calls.
[[nodiscard]] bool output_schedule_removal(const char *path, Error *error);

// Between these calls, which may nest, no signal interrupts this thread or removes temporary files.
void output_block_signals(void);
void output_unblock_signals(void);

// Whether both paths resolve to the same existing file.
bool is_same_file(const char *path, const char *other_path);

// Generates a random hidden file name. Sets errno on failure.
static constexpr int TEMPORARY_NAME_SIZE = 32;
[[nodiscard]] bool generate_temporary_name(char name[TEMPORARY_NAME_SIZE]);

// Opens, writes and commits.
[[nodiscard]] bool write_whole_file(const char *path, const void *bytes, size_t size, Error *error);

// Removes every temporary file before the process terminates. Async-signal-safe.
void output_remove_temporary_files(void);
