// drumsynth fit: tunes a preset until it sounds like a recording.
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/unicode.h"
#include "cli/commands.h"
#include "cli/output_names.h"
#include "cli/preset_options.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "cli/stderr_suppression.h"
#include "compute/clock.h"
#include "file/output_file.h"
#include "file/protected_input.h"
#include "tools/disk_loader.h"
#include "tools/fit/fit.h"

constexpr int MAX_EVALUATIONS = 10000000;
constexpr int POOR_FIT_DISTANCE_DB = 6;

typedef struct FitCommand {
  const char *recording_paths[FIT_MAX_RECORDINGS], *preset_name, *output_path, *picture_path;
  int seed;
  bool is_verbose;
  PresetOptions overrides;
  const char *kept_key_names[MAX_OVERRIDES];
  int kept_key_count;
  FileBundle files;
  Preset preset;
  char outline_path[PATH_MAX];
  Recording recordings[FIT_MAX_RECORDINGS];
  FitRequest request;
  FitResult result;
  Progress progress;
  char progress_label[64];
  bool was_interrupted; // during the search
  char interrupted_output_path[PATH_MAX], interrupted_picture_path[PATH_MAX];
} FitCommand;

enum {
  OPTION_FROM = FIRST_LONG_KEY,
  OPTION_TRIES,
  OPTION_SEED,
  OPTION_KEEP,
  OPTION_SAME_SPOT,
  OPTION_PICTURE
};

static const struct argp_option options[] = {
    {"from", OPTION_FROM, "PRESET", 0, "the drum to start from: one of the same kind", 0},
    {"output", 'o', "NEW.ini", 0, "the preset to write", 0},
    {"tries", OPTION_TRIES, "N", 0, "candidates to evaluate (default: under 3 minutes on two cores)", 0},
    {"seed", OPTION_SEED, "N", 0, "random seed of the search (default 1)", 0},
    {"keep", OPTION_KEEP, "KEY", 0, "exclude a key, such as head.pitch, from the search; repeatable", 0},
    {"same-spot", OPTION_SAME_SPOT, nullptr, 0, "all the recordings were struck at the same position", 0},
    {"picture", OPTION_PICTURE, "FILE.png", 0, "draw each recording beside the result", 0},
    {"verbose", 'v', nullptr, 0, "report the back end and timings", 0},
    {0}};

[[nodiscard]] static bool parse_fit_option(void *settings, int key, const char *text, Error *error) {
  FitCommand *fit = settings;
  switch (key) {
    case OPTION_FROM:
      fit->preset_name = text;
      return true;
    case 'o':
      fit->output_path = text;
      return true;
    case OPTION_TRIES:
      return parse_int(text, 1, MAX_EVALUATIONS, &fit->request.max_evaluations, error);
    case OPTION_SEED:
      return parse_int(text, 0, INT_MAX, &fit->seed, error);
    case OPTION_KEEP:
      if (fit->kept_key_count == MAX_OVERRIDES)
        return FAIL(error, "too many keys; the maximum is %d", MAX_OVERRIDES);
      fit->kept_key_names[fit->kept_key_count++] = text;
      return true;
    case OPTION_SAME_SPOT:
      fit->request.shares_position = true;
      return true;
    case OPTION_PICTURE:
      fit->picture_path = text;
      return true;
    case 'v':
      fit->is_verbose = true;
      return true;
    default:
      if (fit->request.recording_count == FIT_MAX_RECORDINGS)
        return FAIL(error, "too many recordings; the maximum is %d", FIT_MAX_RECORDINGS);
      fit->recording_paths[fit->request.recording_count++] = text;
      return true;
  }
}

[[nodiscard]] static bool parse_fit_arguments(FitCommand *fit, int argc, char **argv, Error *error) {
  OptionGroup groups[] = {{options, parse_fit_option, fit},
                          get_preset_option_group(&fit->overrides),
                          get_worker_option_group(&fit->request.execution)};
  if (!parse_options(
          groups, COUNT_OF(groups), "RECORDING... --from PRESET -o NEW.ini",
          "Tunes a preset until it sounds like recordings of one drum, each at most 60 s long. Ctrl-C "
          "saves the best so far as NEW-interrupted.ini.\vExamples:\n"
          "  drumsynth fit snare.flac --from snare -o my-snare.ini\n"
          "  drumsynth hit tom --velocity 0.3 -o soft.wav\n"
          "  drumsynth fit tom.flac soft.wav --from tom -o my-tom.ini",
          argc, argv, error))
    return false;
  if (fit->request.recording_count == 0) return FAIL_USAGE(error, "name a recording to fit");
  if (!fit->preset_name)
    return FAIL_USAGE(error, "name a drum of the same kind to start from, such as --from snare");
  if (!fit->output_path) return FAIL_USAGE(error, "name the new preset with -o NEW.ini");
  if (fit->picture_path && strcmp(fit->output_path, fit->picture_path) == 0)
    return FAIL_USAGE(error, "-o and --picture name the same file");
  for (int i = 0; i < fit->request.recording_count; i++)
    if (!protect_input(fit->recording_paths[i], error)) return false;
  return check_output_name("-o", fit->output_path, ".ini", error);
}

// Keys that the command line sets or keeps are known values. Marking them overridden excludes them from the
// search.
[[nodiscard]] static bool mark_kept_keys(FitCommand *fit, Error *error) {
  Settings *settings = &fit->preset.settings;
  for (int i = 0; i < fit->kept_key_count; i++) {
    const Key *key = settings_find_key(settings, fit->kept_key_names[i], error);
    if (!key) {
      error->code = ERROR_USAGE;
      return FAIL_WITH_CONTEXT(error, "--keep");
    }
    settings_mark_overridden(settings, key);
  }
  return true;
}

// The new preset may be saved in any directory, so it names its outline by an absolute path.
[[nodiscard]] static bool make_outline_path_absolute(FitCommand *fit, Error *error) {
  Outline *outline = preset_find_field(&fit->preset, ROLE_OUTLINE);
  if (!outline || !outline->path) return true;
  if (!realpath(outline->path, fit->outline_path) || strpbrk(fit->outline_path, "\"\r\n"))
    return FAIL_VALUE(error, find_role_key(fit->preset.ops->keys, ROLE_OUTLINE)->name,
                      "'%s' cannot be stored in a preset; use a regular PNG file whose absolute path has no "
                      "'\"' or line break",
                      outline->path);
  outline->path = fit->outline_path;
  return true;
}

[[nodiscard]] static bool load_preset_and_recordings(FitCommand *fit, Error *error) {
  Preset *preset = &fit->preset;
  if (!preset_load(&fit->files, fit->preset_name, preset, error) ||
      !override_preset_keys(preset, &fit->overrides, error) || !preset_validate(preset, error) ||
      !mark_kept_keys(fit, error) || !make_outline_path_absolute(fit, error) ||
      !check_picture_name(fit->picture_path, error))
    return false;
  preset_update_loss_policy(preset);
  const BodyNote note = preset->ops->describe_note(preset_get_design(preset));
  for (int i = 0; i < fit->request.recording_count; i++) {
    FILE *saved_stderr = suppress_stderr(); // libsndfile leaves libmpg123's warnings enabled
    const bool ok = recording_read(&fit->recordings[i], fit->recording_paths[i], note, error);
    restore_stderr(saved_stderr);
    if (!ok) return false;
    const Recording *recording = &fit->recordings[i];
    if (recording->next_stroke_s > 0)
      fprintf(stderr, "drumsynth: %s has another stroke at %.2f s; fitting the first\n",
              SANITIZED(fit->recording_paths[i]), recording->next_stroke_s);
    else if (recording->is_truncated)
      fprintf(stderr,
              "drumsynth: %s seems truncated after %.2f s, while the drum still rings; its decay is "
              "extrapolated\n",
              SANITIZED(fit->recording_paths[i]), (double)recording->stroke.frame_count / FIT_RATE_HZ);
  }
  return true;
}

static bool show_progress(void *context, double fraction, double spectral_distance_db) {
  FitCommand *fit = context;
  snprintf(fit->progress_label, sizeof fit->progress_label, "fitting, %.2f dB away", spectral_distance_db);
  progress_show(&fit->progress, fraction);
  return !is_interrupted();
}

[[nodiscard]] static bool run_fit_search(FitCommand *fit, Error *error) {
  FitRequest *request = &fit->request;
  request->initial_preset = &fit->preset;
  request->recordings = fit->recordings;
  request->seed = (uint32_t)fit->seed;
  request->report_progress = show_progress;
  request->context = fit;
  fit->progress = progress_start(fit->progress_label);
  defer_interruption();
  const bool ok = fit_preset(request, &fit->result, error);
  fit->was_interrupted = is_interrupted();
  progress_erase();
  if (ok && fit->is_verbose)
    fprintf(stderr, "%s; %d tries in %.1f s; cost %.3f\n", backend_names[fit->result.backend],
            fit->result.evaluation_count, get_monotonic_time_s() - fit->progress.start_s,
            fit->result.best.cost);
  return ok;
}

static void print_fit_report(const FitCommand *fit) {
  FILE *stream =
      strcmp(fit->output_path, "-") == 0 || (fit->picture_path && strcmp(fit->picture_path, "-") == 0)
          ? stderr
          : stdout;
  for (int i = 0; i < fit->request.recording_count; i++) {
    const FitStroke *stroke = &fit->result.best.strokes[i];
    fprintf(stream, "%s: %.2f dB away before, %.2f dB after, with --velocity %g --at %g,%g\n",
            SANITIZED(fit->recording_paths[i]), fit->result.initial.strokes[i].spectral_distance_db,
            stroke->spectral_distance_db, stroke->velocity, stroke->position.x, stroke->position.y);
    const Recording *recording = &fit->recordings[i];
    fprintf(stream, "  heard from %.2f s: a decay of %.2f s",
            (double)(recording->stroke.samples - recording->samples) / FIT_RATE_HZ, recording->decay_s);
    if (recording->pitch_hz > 0) fprintf(stream, " and a note of %.1f Hz", recording->pitch_hz);
    fputc('\n', stream);
    if (stroke->spectral_distance_db > POOR_FIT_DISTANCE_DB)
      fprintf(stderr,
              "drumsynth: the result is still far from %s; try more --tries, a drier recording, or another "
              "--from\n",
              SANITIZED(fit->recording_paths[i]));
  }
}

// Changes `*path` from NAME.EXT to NAME-interrupted.EXT, or NAME-interrupted-2.EXT and so on if that exists.
// The new name is stored in `buffer`. A null path, standard output or a device stays as it is.
static void choose_interrupted_path(const char **path, char buffer[PATH_MAX]) {
  struct stat status;
  if (!*path || strcmp(*path, "-") == 0 || strncmp(*path, "/dev/", strlen("/dev/")) == 0 ||
      (stat(*path, &status) == 0 && !S_ISREG(status.st_mode)))
    return;
  const char *extension = get_extension(*path);
  const int stem_length = (int)(strlen(*path) - strlen(extension));
  snprintf(buffer, PATH_MAX, "%.*s-interrupted%s", stem_length, *path, extension);
  for (int number = 2; lstat(buffer, &status) == 0; number++)
    snprintf(buffer, PATH_MAX, "%.*s-interrupted-%d%s", stem_length, *path, number, extension);
  *path = buffer;
}

[[nodiscard]] static bool write_fitted_preset(const FitCommand *fit, Error *error) {
  char *text = preset_format_text(&fit->result.best.preset, error);
  OutputFile *output = text ? output_open(fit->output_path, error) : nullptr;
  if (output)
    fprintf(output_get_stream(output), "; A drum fitted to a recording, %.1f dB away from it.\n%s",
            fit->result.best.strokes[0].spectral_distance_db, text);
  free(text);
  return output && output_commit(output, error);
}

[[nodiscard]] static bool save_fitted_preset(FitCommand *fit, Error *error) {
  if (fit->was_interrupted) {
    choose_interrupted_path(&fit->output_path, fit->interrupted_output_path);
    choose_interrupted_path(&fit->picture_path, fit->interrupted_picture_path);
  }
  output_begin_transaction();
  const bool ok =
      write_fitted_preset(fit, error) &&
      (!fit->picture_path || fit_write_picture(&fit->request, &fit->result.best, fit->picture_path, error));
  if (!output_end_transaction(ok, error)) return false;
  print_fit_report(fit);
  if (fit->was_interrupted)
    fprintf(stderr, "drumsynth: interrupted after %d tries; the best so far is saved in %s\n",
            fit->result.evaluation_count, SANITIZED(fit->output_path));
  if (fit->was_interrupted && fit->picture_path)
    fprintf(stderr, "drumsynth: its picture is saved in %s\n", SANITIZED(fit->picture_path));
  return true;
}

bool run_fit_command(int argc, char **argv, Error *error) {
  FitCommand *fit = allocate_zeroed(1, sizeof *fit, error);
  if (!fit) return false;
  fit->seed = 1;
  fit->files = disk_files;
  const bool ok = parse_fit_arguments(fit, argc, argv, error) && load_preset_and_recordings(fit, error) &&
                  run_fit_search(fit, error) && save_fitted_preset(fit, error);
  for (int i = 0; i < fit->request.recording_count; i++) recording_free(&fit->recordings[i]);
  file_bundle_clear(&fit->files);
  free(fit);
  if (ok) exit_if_interrupted();
  return ok;
}
