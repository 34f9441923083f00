// Lists of sound devices or MIDI ports, with lookup by full or partial name.
#pragma once

#include "base/error.h"

constexpr int MAX_DEVICES = 128;
constexpr int DEVICE_NAME_SIZE = 384; // a JACK port's name has up to 320 bytes

typedef struct DeviceName {
  char name[DEVICE_NAME_SIZE];     // sanitized for printing
  char raw_name[DEVICE_NAME_SIZE]; // as reported by the sound system
  int system, index;               // caller-defined identifiers
} DeviceName;

typedef struct DeviceNames {
  int device_count;
  DeviceName devices[MAX_DEVICES];
} DeviceNames;

// Returns the new entry's index, or -1 if `names` is full.
int device_names_add(DeviceNames *names, const char *name, int system, int index);

// Returns the index of the device named `requested_name`, or of the only one whose name contains it,
// ignoring case. Returns -1 otherwise. `device_type` is the noun for the error message.
[[nodiscard]] int device_names_find(const DeviceNames *names, const char *device_type,
                                    const char *requested_name, Error *error);
