#include "compute/cpu_environment.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"

bool cpu_choose_level(CpuLevel *level, Error *error) {
  const char *name = getenv("DRUMSYNTH_CPU");
  *level = cpu_detect_level();
  if (!name || !*name) return true;
  int level_index = FIND_NAME_INDEX("level", name, cpu_level_names, error);
  if (level_index < 0) return FAIL_WITH_CONTEXT(error, "DRUMSYNTH_CPU");
  if (level_index > (int)*level)
    return FAIL(error, "DRUMSYNTH_CPU: this processor does not support %s; use %s", name,
                cpu_level_names[*level]);
  *level = (CpuLevel)level_index;
  return true;
}

// The integer after `label` in the first 255 bytes of a /proc or /sys file, or infinity if there is none.
static double read_system_value(const char *path, const char *label) {
  char text[256] = "";
  FILE *file = fopen(path, "re");
  if (!file) return INFINITY;
  const char *start = fread(text, 1, sizeof text - 1, file) ? strstr(text, label) : nullptr;
  fclose(file);
  if (!start) return INFINITY;
  start += strlen(label);
  char *end = nullptr;
  long long value = strtoll(start, &end, 10);
  return end == start ? INFINITY : (double)value;
}

int cpu_get_core_count(void) {
  cpu_set_t mask;
  int affinity_count = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : 1;
  const char *quota_path =
      "/sys/fs/cgroup/cpu.max"; // "QUOTA PERIOD"; fmin() ignores the NaN of a missing file
  const double quota_us = read_system_value(quota_path, "");
  const double period_us = read_system_value(quota_path, " ");
  // NOLINTNEXTLINE(clang-analyzer-optin.taint.TaintedDiv): a division of doubles cannot trap
  return (int)fmin(affinity_count, ceil(quota_us / period_us));
}
