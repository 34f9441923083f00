#include "support/sfz_reader.h"

#include <math.h>
#include <stdlib.h>

#include "support/shell.h"

#define OPCODE(name, min, max) {#name, offsetof(Region, name), min, max}

static const struct {
  const char *name;
  size_t offset;
  double min, max;
} opcodes[] = {OPCODE(lokey, 0, 127),      OPCODE(hikey, 0, 127),        OPCODE(pitch_keycenter, -127, 127),
               OPCODE(tune, -100, 100),    OPCODE(lovel, 1, 127),        OPCODE(hivel, 1, 127),
               OPCODE(seq_length, 1, 100), OPCODE(seq_position, 1, 100), OPCODE(group, 0, 1e9),
               OPCODE(off_by, 0, 1e9),     OPCODE(volume, -144, 6),      OPCODE(pan, -100, 100)};

static Region regions[2048];
static int region_count;

static double parse_number_in_range(const char *text, double min, double max) {
  char *end = nullptr;
  const double value = strtod(text, &end);
  ck_assert_msg(end > text && !*end && value >= min && value <= max,
                "value '%s' is not a number from %g to %g", text, min, max);
  return value;
}

static void set_opcode(Region *region, const char *name, const char *value) {
  for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
    if (strcmp(name, opcodes[i].name) != 0) continue;
    *(double *)((char *)region + opcodes[i].offset) =
        parse_number_in_range(value, opcodes[i].min, opcodes[i].max);
    return;
  }
  if (strcmp(name, "sample") == 0)
    snprintf(region->sample, sizeof region->sample, "%s", value);
  else if (strcmp(name, "loop_mode") == 0)
    region->one_shot = strcmp(value, "one_shot") == 0;
  else if (strncmp(name, "amp_velcurve_", 13) == 0)
    region->curve[(int)parse_number_in_range(name + 13, 0, 127)] = parse_number_in_range(value, 0, 1);
  else
    ck_abort_msg("unknown opcode '%s'", name);
}

// A value runs to the word before the next =, to a header, or to the end of its line.
static void parse_sfz_line(char *line, Region *group, Region **current) {
  while (*(line += strspn(line, " "))) {
    if (strncmp(line, "<group>", 7) == 0) {
      *current = group;
      *group =
          (Region){.hikey = 127, .pitch_keycenter = 60, .hivel = 127, .seq_length = 1, .seq_position = 1};
      for (int i = 0; i < 128; i++) group->curve[i] = -1;
      line += 7;
    } else if (strncmp(line, "<region>", 8) == 0) {
      ck_assert_int_lt(region_count, COUNT_OF(regions));
      *current = &regions[region_count++];
      **current = *group;
      line += 8;
    } else {
      char *value = strchr(line, '=');
      ck_assert_msg(value && *current, "unexpected text '%s'", line);
      *value++ = 0;
      char *end = value + strcspn(value, "=<");
      while (*end && *end != ' ' && end > value) end--;
      char *rest = end + (*end != 0);
      *end = 0;
      set_opcode(*current, line, value);
      line = rest;
    }
  }
}

const Region *sfz_read(const char *path, int *count) {
  static Region group;
  Region *current = nullptr;
  char *text = read_text(path);
  char *rest = nullptr;
  region_count = 0;
  for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(nullptr, "\r\n", &rest)) {
    char *comment = strstr(line, "//");
    if (comment) *comment = 0;
    parse_sfz_line(line, &group, &current);
  }
  free(text);
  *count = region_count;
  return regions;
}

const Region *sfz_find_region(int note, int velocity, int stroke_number) {
  const Region *found = nullptr;
  for (const Region *region = regions; region < regions + region_count; region++) {
    if (note < region->lokey || note > region->hikey || velocity < region->lovel ||
        velocity > region->hivel ||
        (stroke_number - 1) % (int)region->seq_length + 1 != (int)region->seq_position)
      continue;
    if (found) ck_abort_msg("two regions play note %d at velocity %d", note, velocity);
    found = region;
  }
  return found;
}

double sfz_compute_gain(const Region *region, int velocity) {
  int lower_velocity = velocity;
  int upper_velocity = velocity;
  while (lower_velocity > 0 && region->curve[lower_velocity] < 0) lower_velocity--;
  while (upper_velocity < 127 && region->curve[upper_velocity] < 0) upper_velocity++;
  const double low = fmax(0, region->curve[lower_velocity]);
  const double high = region->curve[upper_velocity] < 0 ? 1 : region->curve[upper_velocity];
  return pow(10, region->volume / 20) *
         (low + (high - low) * (velocity - lower_velocity) / MAX(1, upper_velocity - lower_velocity));
}
