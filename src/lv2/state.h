// The state that a host project stores for an instance, in addition to its port values. The keys begin with
// STATE_URI:
//
//     format    Int      STATE_FORMAT
//     engine    Chunk    the bytes of drumsynth_save_state()
//
// Format 1 has these instead of `engine`. A host may still return them after a later save.
//
//     control:SYMBOL     Float              a control's value
//     stands-in-for      Int                DrumsynthStateParts.kit_choice
//     path:N, bytes:N    String or Chunk    the user's file at index 0, then the files that it references
//
// No format may change a key's meaning or type: Carla keeps the type that a key was first stored with.
//
// LV2 specifies atom:Path for paths, so that hosts can copy or move the files. A state's paths are never
// opened: they only identify the embedded copies, and a host that rewrote them would break a kit's references
// to its presets.
#pragma once

#include <lv2/state/state.h>
#include <lv2/urid/urid.h>

#include "lv2/ports.h"

#define STATE_URI DRUMSYNTH_URI "state:"
constexpr int STATE_FORMAT = 2;

// The host's side of a save or a restore.
typedef struct StateStore {
  const LV2_URID_Map *map;
  LV2_State_Handle handle;
  LV2_State_Store_Function store_property;
  LV2_State_Retrieve_Function retrieve_property;
} StateStore;

// Both are [control] calls of the engine.
[[nodiscard]] LV2_State_Status state_save(const DrumsynthEngine *engine, const StateStore *store);
[[nodiscard]] bool state_restore(DrumsynthEngine *engine, const StateStore *store, DrumsynthError *error);
