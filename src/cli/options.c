#include "cli/options.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/names.h"
#include "base/number.h"
#include "base/sound_source.h"
#include "base/unicode.h"

typedef struct GroupParser {
  const OptionGroup *group;
  bool accepts_positional_arguments;
  Error *error;
} GroupParser;

static error_t parse_group_option(int key, char *text, struct argp_state *state) {
  const GroupParser *group_parser = state->input;
  const OptionGroup *group = group_parser->group;
  if (key == ARGP_KEY_ARG && group_parser->accepts_positional_arguments)
    return group->parse_option(group->settings, key, text, group_parser->error) ? 0 : EINVAL;
  for (const struct argp_option *option = group->options; key && (option->name || option->doc); option++) {
    if (option->key != key) continue;
    if (group->parse_option(group->settings, key, text, group_parser->error)) return 0;
    error_add_context(group_parser->error, "--%s", option->name);
    return EINVAL;
  }
  return ARGP_ERR_UNKNOWN;
}

static error_t init_group_parsers(int key, char *, struct argp_state *state) {
  if (key != ARGP_KEY_INIT) return ARGP_ERR_UNKNOWN;
  state->err_stream = nullptr; // getopt's one line about an unknown option is enough
  GroupParser *group_parsers = state->input;
  for (size_t i = 0; group_parsers[i].group; i++) state->child_inputs[i] = &group_parsers[i];
  return 0;
}

// getopt prints its one line about an invalid option to stderr, and quotes the argument as it is.
[[nodiscard]] static bool run_argp(const struct argp *root, int argc, char **argv,
                                   GroupParser *group_parsers) {
  char message[PATH_MAX] = "";
  FILE *saved_stderr = stderr;
  FILE *capture = fmemopen(message, sizeof message - 1, "w");
  if (capture) stderr = capture;
  const bool ok = argp_parse(root, argc, argv, 0, nullptr, group_parsers) == 0;
  stderr = saved_stderr;
  if (capture) fclose(capture);
  if (message[0]) {
    message[strlen(message) - 1] = 0; // its newline
    fprintf(stderr, "%s\n", SANITIZED(message));
  }
  return ok;
}

bool parse_options(const OptionGroup *groups, size_t group_count, const char *usage, const char *description,
                   int argc, char **argv, Error *error) {
  constexpr int MAX_GROUPS = 8;
  struct argp parsers[MAX_GROUPS] = {};
  struct argp_child children[MAX_GROUPS + 1] = {};
  GroupParser group_parsers[MAX_GROUPS + 1] = {};
  for (size_t i = 0; i < group_count; i++) {
    parsers[i] = (struct argp){.options = groups[i].options, .parser = parse_group_option};
    children[i] = (struct argp_child){.argp = &parsers[i], .header = "", .group = (int)i + 1};
    group_parsers[i] = (GroupParser){&groups[i], i == 0, error};
  }
  struct argp root = {
      .parser = init_group_parsers, .args_doc = usage, .doc = description, .children = children};
  error->message[0] = 0;
  error->code = run_argp(&root, argc, argv, group_parsers) ? ERROR_NONE : ERROR_USAGE;
  return error->code == ERROR_NONE;
}

bool parse_int(const char *text, int min, int max, int *value, Error *error) {
  int64_t parsed = 0;
  if (!parse_integer(text, min, max, &parsed, error)) return false;
  *value = (int)parsed;
  return true;
}

bool parse_rate(const char *text, int *rate_hz, Error *error) {
  return parse_int(text, MIN_RATE_HZ, MAX_RATE_HZ, rate_hz, error);
}

enum {
  OPTION_BACKEND = FIRST_LONG_KEY,
  OPTION_THREADS,
  OPTION_BLOCKS,
  OPTION_SPLIT,
  OPTION_RATE,
  OPTION_BITS
};

[[nodiscard]] static bool parse_execution_option(void *settings, int key, const char *text, Error *error) {
  constexpr int MAX_BLOCKS = 1 << 28; // one for each node of the largest grid
  Execution *execution = settings;
  if (key == OPTION_THREADS) return parse_int(text, 1, MAX_BLOCK_THREADS, &execution->thread_count, error);
  if (key == OPTION_BLOCKS) return parse_int(text, 1, MAX_BLOCKS, &execution->block_count, error);
  int index = key == OPTION_BACKEND
                  ? FIND_NAME_INDEX("back end", text, backend_names, error)
                  : find_name_index("split", text, split_names + 1, SPLIT_COUNT - 1, sizeof(char *), error);
  if (index < 0) return false;
  if (key == OPTION_BACKEND) execution->backend = (Backend)index;
  if (key == OPTION_SPLIT) execution->split = (Split)(index + 1);
  return true;
}

static const struct argp_option execution_options[] = {
    {"split", OPTION_SPLIT, "HOW", 0,
     "partition the grid among CUDA blocks by rows (default), columns or tiles", 0},
    {"blocks", OPTION_BLOCKS, "B", 0, "CUDA blocks (default 1 when --threads is given)", 0},
    {"backend", OPTION_BACKEND, "NAME", 0, "auto (whichever finishes first), serial, cpu or cuda", 0},
    {"threads", OPTION_THREADS, "T", 0, "CPU workers, or CUDA threads in a block", 0},
    {}};

OptionGroup get_execution_option_group(Execution *execution) {
  return (OptionGroup){execution_options, parse_execution_option, execution};
}

OptionGroup get_block_option_group(Execution *execution) {
  return (OptionGroup){execution_options + 1, parse_execution_option, execution};
}

OptionGroup get_worker_option_group(Execution *execution) {
  return (OptionGroup){execution_options + 2, parse_execution_option, execution};
}

[[nodiscard]] static bool parse_format_option(void *settings, int key, const char *text, Error *error) {
  static const char *const bits_names[] = {[BITS_16] = "16", [BITS_24] = "24", [BITS_FLOAT] = "float"};
  SoundFormat *format = settings;
  if (key == OPTION_RATE) return parse_rate(text, &format->rate_hz, error);
  int index = FIND_NAME_INDEX("sample size", text, bits_names, error);
  if (index < 0) return FAIL(error, "'%s' is not 16, 24 or float", text);
  format->bits = (SampleBits)index;
  return true;
}

[[nodiscard]] static bool parse_sound_option(void *settings, int key, const char *text, Error *error) {
  SoundOptions *sound = settings;
  if (key != 'o') return parse_format_option(&sound->format, key, text, error);
  if (strcmp(text, "-") == 0 && isatty(STDOUT_FILENO))
    return FAIL(error, "- would write a WAV file to the terminal; redirect it, or name a file");
  sound->path = text;
  return true;
}

static const struct argp_option sound_options[] = {
    {"output", 'o', "FILE", 0, "a .wav, .flac or .aiff file; - is WAV on standard output", 0},
    {"rate", OPTION_RATE, "HZ", 0, "sample rate (default 44100)", 0},
    {"bits", OPTION_BITS, "BITS", 0, "16, 24 (default) or float", 0},
    {}};

OptionGroup get_format_option_group(SoundFormat *format, int channel_count) {
  *format = (SoundFormat){.rate_hz = DEFAULT_RATE_HZ, .channel_count = channel_count, .bits = BITS_24};
  return (OptionGroup){sound_options + 1, parse_format_option, format};
}

OptionGroup get_sound_option_group(SoundOptions *sound, int channel_count) {
  sound->path = nullptr;
  get_format_option_group(&sound->format, channel_count);
  return (OptionGroup){sound_options, parse_sound_option, sound};
}

bool check_standard_output(Error *error) {
  if (fflush(stdout) == 0 && !ferror(stdout)) return true;
  return FAIL(error, "cannot write to standard output: %m");
}
