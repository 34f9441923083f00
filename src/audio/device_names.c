#include "audio/device_names.h"

#include <stdio.h>
#include <string.h>

#include "base/unicode.h"

int device_names_add(DeviceNames *names, const char *name, int system, int index) {
  if (names->device_count == MAX_DEVICES) return -1;
  DeviceName *device = &names->devices[names->device_count];
  *device = (DeviceName){.system = system, .index = index};
  sanitize_text(name, device->name, sizeof device->name);
  snprintf(device->raw_name, sizeof device->raw_name, "%s", name);
  return names->device_count++;
}

int device_names_find(const DeviceNames *names, const char *device_type, const char *requested_name,
                      Error *error) {
  const char *query = SANITIZED(requested_name);
  int match_count = 0;
  int first_index = -1, last_index = -1;
  for (int i = 0; i < names->device_count; i++) {
    if (strcasecmp(names->devices[i].name, query) == 0) return i;
    if (!strcasestr(names->devices[i].name, query)) continue;
    last_index = i;
    if (match_count++ == 0) first_index = i;
  }
  if (match_count == 1) return first_index;
  if (match_count == 0)
    error_set(error, "there is no %s '%s'; `drumsynth info` lists them", device_type, requested_name);
  else
    error_set(error, "%s '%s' is ambiguous: it matches '%s' and '%s'; give more of its name", device_type,
              requested_name, names->devices[first_index].name, names->devices[last_index].name);
  return -1;
}
