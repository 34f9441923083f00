// Command lines, through argp, and the groups of flags that several commands share.
#pragma once

#include <argp.h>

#include "audio/sound_file.h"
#include "compute/backend.h"

typedef struct OptionGroup {
  const struct argp_option *options;
  // Called with an option's key, or with ARGP_KEY_ARG for a positional argument if this is the first group.
  bool (*parse_option)(void *settings, int key, const char *text, Error *error);
  void *settings;
} OptionGroup;

// The first key for options that have no short form. Each group numbers its keys from it independently.
enum { FIRST_LONG_KEY = 256 };

// `usage` and `description` are argp's args_doc and doc. Any failure is a usage error.
[[nodiscard]] bool parse_options(const OptionGroup *groups, size_t group_count, const char *usage,
                                 const char *description, int argc, char **argv, Error *error);

[[nodiscard]] bool parse_int(const char *text, int min, int max, int *value, Error *error);

enum { DEFAULT_RATE_HZ = 44100 };
[[nodiscard]] bool parse_rate(const char *text, int *rate_hz, Error *error);

// --backend, --threads, --blocks and --split.
OptionGroup get_execution_option_group(Execution *execution);

// The same without --split.
OptionGroup get_block_option_group(Execution *execution);

// --backend and --threads, for work whose CUDA launches a library configures.
OptionGroup get_worker_option_group(Execution *execution);

// --rate and --bits. Fills in the defaults.
OptionGroup get_format_option_group(SoundFormat *format, int channel_count);

// --rate, --bits and -o.
typedef struct SoundOptions {
  const char *path; // nullptr when there is no -o
  SoundFormat format;
} SoundOptions;
OptionGroup get_sound_option_group(SoundOptions *sound, int channel_count);

// Fails if anything printed so far could not be written.
[[nodiscard]] bool check_standard_output(Error *error);
