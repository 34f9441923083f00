// drumsynth info: lists the built-in presets and kits, the back ends and the devices.
#include <stdio.h>
#include <string.h>

#include "audio/audio_output.h"
#include "audio/midi_input.h"
#include "base/unicode.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/stderr_suppression.h"
#include "compute/cpu_environment.h"
#include "compute/gpu.h"
#include "preset/builtin.h"
#include "tools/lab_settings.h"

// A built-in file's first line is a comment that describes it.
static void print_builtin_summaries(const char *title, const BuiltinFile *files, size_t file_count) {
  printf("%s:\n", title);
  for (size_t i = 0; i < file_count; i++) {
    const char *summary = files[i].text + strspn(files[i].text, "; ");
    printf("  %-12s%.*s\n", files[i].name, (int)strcspn(summary, "\n"), summary);
  }
}

[[nodiscard]] static bool print_backends(Error *error) {
  CpuLevel level;
  if (!cpu_choose_level(&level, error)) return false;
  printf("Back ends:\n  %-12sthe plain reference\n", "serial");
  printf("  %-12s%s, %d cores\n", "cpu", cpu_level_names[level], cpu_get_core_count());
  GpuInfo gpu;
  Error probe_error;
  if (gpu_probe(&gpu, &probe_error))
    printf("  %-12s%s, sm_%d%d, %d multiprocessors, %.0f GB\n", "cuda", gpu.name, gpu.major, gpu.minor,
           gpu.multiprocessor_count, (double)gpu.memory_bytes / 1e9);
  else
    printf("  %-12s%s\n", "cuda", probe_error.message);
  return true;
}

static void print_devices(const char *title, void (*enumerate_devices)(DeviceNames *)) {
  DeviceNames names;
  FILE *saved_stderr = suppress_stderr();
  enumerate_devices(&names);
  restore_stderr(saved_stderr);
  printf("%s:\n%s", title, names.device_count ? "" : "  none\n");
  for (int i = 0; i < names.device_count; i++) printf("  %s\n", SANITIZED(names.devices[i].name));
}

static void print_key_rows(const KeyTable *keys) {
  FOR_EACH_KEY(key, keys) {
    printf("| `%s` | ", key->name);
    if (key->type == KEY_WORD || key->type == KEY_SHAPE || key->type == KEY_TEXT)
      printf("a name");
    else
      printf("%g to %g%s%s", key->range.min, key->range.max, *key->unit ? " " : "", key->unit);
    printf(" | %s | %s |\n", key->default_value, key->help);
  }
}

// As a Markdown table, which is also the one in the manual. A row introduces each further kind of body.
static void print_preset_keys(void) {
  printf("| key | values | default | what it does |\n|---|---|---|---|\n");
  print_key_rows(&header_keys);
  print_key_rows(body_kinds[0]->keys);
  print_key_rows(&lab_keys);
  for (size_t i = 1; i < body_kind_count; i++) {
    printf("| **preset.body = %s** | | | |\n", body_kinds[i]->name);
    print_key_rows(body_kinds[i]->keys);
  }
}

[[nodiscard]] static bool print_builtin_file(const char *name, Error *error) {
  const char *text = find_builtin_text(name, error);
  if (text) fputs(text, stdout);
  return text != nullptr;
}

static void print_builtin_names(void) {
  for (size_t i = 0; i < builtin_presets_count; i++) puts(builtin_presets[i].name);
  for (size_t i = 0; i < builtin_kits_count; i++) puts(builtin_kits[i].name);
}

enum { OPTION_KEYS = FIRST_LONG_KEY, OPTION_NAMES };

typedef struct InfoSettings {
  const char *name;
  int list_option; // KEYS, NAMES or 0
} InfoSettings;

[[nodiscard]] static bool parse_info_option(void *settings, int key, const char *text, Error *error) {
  InfoSettings *info = settings;
  if (info->name || info->list_option) return FAIL(error, "give only one of PRESET, KIT, --keys and --names");
  if (key == ARGP_KEY_ARG)
    info->name = text;
  else
    info->list_option = key;
  return true;
}

bool run_info_command(int argc, char **argv, Error *error) {
  static const struct argp_option options[] = {
      {"keys", OPTION_KEYS, nullptr, 0, "list every key of a preset", 0},
      {"names", OPTION_NAMES, nullptr, 0, "list only the names of the presets and kits", 0},
      {}};
  InfoSettings info = {};
  OptionGroup group = {options, parse_info_option, &info};
  if (!parse_options(&group, 1, "[PRESET|KIT]",
                     "Lists the presets, kits, back ends, sound devices and MIDI ports, or prints one preset "
                     "or kit to be edited.\v"
                     "Example:\n  drumsynth info snare > my-snare.ini",
                     argc, argv, error))
    return false;
  if (info.name) return print_builtin_file(info.name, error);
  if (info.list_option) {
    if (info.list_option == OPTION_KEYS)
      print_preset_keys();
    else
      print_builtin_names();
    return true;
  }
  print_builtin_summaries("Presets", builtin_presets, builtin_presets_count);
  print_builtin_summaries("Kits", builtin_kits, builtin_kits_count);
  if (!print_backends(error)) return false;
  print_devices("Sound devices", audio_output_list_devices);
  print_devices("MIDI ports", midi_input_list_ports);
  return true;
}
