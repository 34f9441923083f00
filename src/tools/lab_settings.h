// The lab membrane's INI files, which have the syntax of a preset.
#pragma once

#include "fem/lab/membrane.h"
#include "preset/settings.h"
#include "preset/source.h"

extern const KeyTable lab_keys;

// The kind of `source` is SOURCE_LAB.
[[nodiscard]] bool lab_settings_parse(Settings *settings, IniSource source, Error *error);

// Validates the keys against each other. A nonzero `nodes_per_side` replaces lab.grid.
[[nodiscard]] bool lab_settings_get_membrane(const Settings *settings, int nodes_per_side,
                                             LabMembrane *membrane, Error *error);
