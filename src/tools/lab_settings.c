#include "tools/lab_settings.h"

#include <string.h>

// clang-format off
static const Key rows[] = {
  {"lab.grid", KEY_INTEGER, ROLE_NONE, offsetof(LabMembrane, nodes_per_side),
   "", {LAB_MIN_NODES, LAB_MAX_NODES}, {0, 0}, "512", "nodes along a side"},
  {"lab.rho", KEY_REAL, ROLE_NONE, offsetof(LabMembrane, rho),
   "", {0.001, 0.5}, {0, 0}, "0.5", "tension"},
  {"lab.eta", KEY_REAL, ROLE_NONE, offsetof(LabMembrane, eta),
   "", {0, 0.9}, {0, 0}, "0.0002", "loss in each step"},
  {"lab.gain", KEY_REAL, ROLE_NONE, offsetof(LabMembrane, gain),
   "", {0, 1}, {0, 0}, "0.75", "how far the edge follows its neighbour"},
  {"lab.hit", KEY_NODE, ROLE_NONE, offsetof(LabMembrane, hit),
   "", {0, LAB_MAX_NODES - 1}, {0, 0}, "centre", "the node that is struck"},
  {"lab.pickup", KEY_NODE, ROLE_NONE, offsetof(LabMembrane, pickup),
   "", {0, LAB_MAX_NODES - 1}, {0, 0}, "centre", "the node that is heard"},
};
// clang-format on

const KeyTable lab_keys = {rows, COUNT_OF(rows)};

bool lab_settings_parse(Settings *settings, IniSource source, Error *error) {
  return parse_preset_header(source.text, source.origin, error) &&
         settings_parse(settings, &lab_keys, nullptr, source.text, source.origin, error);
}

[[nodiscard]] static bool resolve_lab_node_position(const char *name, Node *node, int nodes_per_side,
                                                    Error *error) {
  if (node->row < 0) *node = (Node){nodes_per_side / 2, nodes_per_side / 2};
  if (node->row < nodes_per_side && node->column < nodes_per_side) return true;
  return FAIL_VALUE(error, name, "%d,%d is off the grid; row and column indices range from 0 to %d",
                    node->row, node->column, nodes_per_side - 1);
}

bool lab_settings_get_membrane(const Settings *settings, int nodes_per_side, LabMembrane *membrane,
                               Error *error) {
  memcpy(membrane, settings->values, sizeof *membrane);
  if (nodes_per_side) membrane->nodes_per_side = nodes_per_side;
  if (resolve_lab_node_position("lab.hit", &membrane->hit, membrane->nodes_per_side, error) &&
      resolve_lab_node_position("lab.pickup", &membrane->pickup, membrane->nodes_per_side, error))
    return true;
  return settings_add_error_location(settings, error);
}
