// Functions shared by JACK audio output and JACK MIDI input.
#pragma once

#include <jack/jack.h>

#include "base/error.h"

// Returns nullptr if no server is running. Never starts one.
[[nodiscard]] jack_client_t *open_jack_client(const char *name);

[[nodiscard]] bool connect_jack_ports(jack_client_t *client, const char *source, const char *destination,
                                      Error *error);
