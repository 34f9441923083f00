// ALSA, JACK, PortAudio and RtMidi print diagnostics on standard error, and not all can be configured not to.
// Between these calls, standard error is redirected to /dev/null.
#pragma once

#include <stdio.h>

// Returns a stream for the original standard error.
FILE *suppress_stderr(void);
void restore_stderr(FILE *original_stderr);
