#include "audio/driver/jack_client.h"

#include <errno.h>

jack_client_t *open_jack_client(const char *name) {
  return jack_client_open(name, JackNoStartServer, nullptr);
}

bool connect_jack_ports(jack_client_t *client, const char *source, const char *destination, Error *error) {
  const int status = jack_connect(client, source, destination);
  if (status == 0 || status == EEXIST) return true; // a patchbay may have connected them already
  return FAIL(error, "the JACK server refused to connect '%s' to '%s'", source, destination);
}
