// A line of progress on standard error, shown only on a terminal and only once work has taken a second.
// A background thread draws it, so that it also advances during one long call into a library.
#pragma once

typedef struct Progress {
  const char *label;
  double start_s;
} Progress;

Progress progress_start(const char *label);

// Shows `progress` until the next call or progress_erase(). `fraction` is negative when the end is not known.
// Cheap enough to call often.
void progress_show(const Progress *progress, double fraction);

// Call this before printing to the terminal.
void progress_erase(void);
