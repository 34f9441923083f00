// The two atom ports. The input carries MIDI and patch messages for the file parameter; the output reports
// the loaded file's path.
#pragma once

#include <lv2/atom/forge.h>

#include "lv2/ports.h"

typedef struct AtomPorts {
  LV2_Atom_Forge forge;
  LV2_URID midi_event, patch_get, patch_set, patch_property, patch_value, file_parameter;
  uint32_t reported_revision; // of the engine's kit
  bool is_report_requested;
} AtomPorts;

void atom_ports_init(AtomPorts *events, const Instrument *instrument, LV2_URID_Map *map);

// Applies `event` at the next frame, and returns whether it requested a file. Ignores unsupported and
// malformed events.
bool handle_input_atom(AtomPorts *events, const LV2_Atom *event, DrumsynthEngine *engine);

// Writes the output sequence. On entry, `replies->atom.size` is the buffer's capacity in bytes.
void write_patch_reply_atoms(AtomPorts *events, LV2_Atom_Sequence *replies, const DrumsynthEngine *engine);
