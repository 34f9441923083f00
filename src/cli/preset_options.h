// The flags that override preset keys: --set, and the shorthands --pitch, --decay and --shape.
#pragma once

#include "cli/options.h"
#include "preset/preset.h"

constexpr int MAX_OVERRIDES = 256;

typedef struct PresetOptions {
  struct {
    int flag;
    const char *text;
  } overrides[MAX_OVERRIDES];
  int count;
} PresetOptions;

OptionGroup get_preset_option_group(PresetOptions *settings);

// Each applies the flags in the order given. The first also protects the preset's files from being
// overwritten.
[[nodiscard]] bool override_preset_keys(Preset *preset, const PresetOptions *changes, Error *error);
[[nodiscard]] bool override_lab_keys(Settings *settings, const PresetOptions *changes, Error *error);
