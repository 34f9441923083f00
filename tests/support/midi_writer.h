// Builds Standard MIDI Files for tests.
#pragma once

#include "base/common.h"

typedef struct MidiWriter {
  size_t size, track_start;
  uint8_t bytes[1 << 18];
} MidiWriter;

// The buffer that the functions below write to.
extern MidiWriter midi_writer;

void midi_begin(int type, int division);
void midi_begin_track(void);
void midi_end_track(uint32_t delta_ticks);
void midi_save(const char *path);

// Appends the delta time, and then the event's bytes verbatim.
#define MIDI_EVENT(delta, ...) \
  midi_write_event(delta, (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))
void midi_write_event(uint32_t delta_ticks, const uint8_t *bytes, size_t byte_count);

// Starts a file of one track in which a tick is a millisecond.
void midi_begin_in_ms(void);
