#include "support/midi_writer.h"

#include "file/output_file.h"
#include "support/testing.h"

MidiWriter midi_writer;

static void append_midi_bytes(const void *bytes, size_t byte_count) {
  if (midi_writer.size + byte_count > sizeof midi_writer.bytes)
    ck_abort_msg("the test's MIDI file is too long");
  memcpy(midi_writer.bytes + midi_writer.size, bytes, byte_count);
  midi_writer.size += byte_count;
}

void midi_begin(int type, int division) {
  midi_writer.size = 0;
  append_midi_bytes((uint8_t[]){'M', 'T', 'h', 'd', 0, 0, 0, 6, 0, type, 0, 0, division >> 8, division}, 14);
}

void midi_begin_track(void) {
  append_midi_bytes("MTrk\0\0\0\0", 8);
  midi_writer.track_start = midi_writer.size;
  midi_writer.bytes[11]++;
}

void midi_write_event(uint32_t delta_ticks, const uint8_t *bytes, size_t byte_count) {
  for (int shift = 21; shift > 0; shift -= 7)
    if (delta_ticks >> shift) append_midi_bytes(&(uint8_t){delta_ticks >> shift | 0x80}, 1);
  append_midi_bytes(&(uint8_t){delta_ticks & 0x7F}, 1);
  append_midi_bytes(bytes, byte_count);
}

void midi_end_track(uint32_t delta_ticks) {
  MIDI_EVENT(delta_ticks, 0xFF, 0x2F, 0);
  for (int i = 0; i < 4; i++)
    midi_writer.bytes[midi_writer.track_start - 1 - i] =
        (midi_writer.size - midi_writer.track_start) >> 8 * i;
}

void midi_save(const char *path) {
  ASSERT_OK(write_whole_file(path, midi_writer.bytes, midi_writer.size, &error));
}

void midi_begin_in_ms(void) {
  midi_begin(0, 500); // ticks per beat; the default beat lasts 500 ms
  midi_begin_track();
}
