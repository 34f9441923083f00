// Signal handling for commands.
#pragma once

// From now on a fatal signal removes temporary files first.
void install_cleanup_signal_handlers(void);

// For a command that must finish work before it exits: the first SIGINT or SIGTERM after this call only sets
// is_interrupted(). A second one is fatal.
void defer_interruption(void);
bool is_interrupted(void);

// If a signal was deferred, flushes standard output and terminates the process by that signal, so that a
// shell reports 130 or 143 and stops its script. Prints nothing.
void exit_if_interrupted(void);
