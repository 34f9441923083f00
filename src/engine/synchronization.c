// The audio thread's side of an engine's changes: it follows the controls, requests jobs, and swaps in what
// the control thread has built.
#include <string.h>

#include "compute/float_mode.h"
#include "engine/engine.h"

void drumsynth_set_control(DrumsynthEngine *engine, int control_index, float value) {
  if (!is_control_index_valid(engine->options.instrument, control_index)) return;
  value = clamp_control(engine->options.instrument, control_index, value);
  if (engine->control_values[control_index] == value) return;
  engine->control_values[control_index] = value;
  engine->have_controls_changed = true;
}

float drumsynth_get_control(const DrumsynthEngine *engine, int control_index) {
  if (!is_control_index_valid(engine->options.instrument, control_index)) return 0;
  return engine->control_values[control_index];
}

ControlValues engine_read_controls(const DrumsynthEngine *engine) {
  ControlValues controls = {.instrument = engine->options.instrument};
  for (int i = 0; i < DRUMSYNTH_MAX_CONTROLS; i++) controls.values[i] = engine->control_values[i];
  return controls;
}

bool drumsynth_request_kit(DrumsynthEngine *engine, const char *name) {
  const size_t size = strlen(name) + 1;
  if (size > sizeof engine->requested_kit_name) return false;
  memmove(engine->requested_kit_name, name, size);
  const KitBinding binding = engine->binding;
  engine->has_kit_request = true;
  engine->requested_generation = binding.generation;
  return true;
}

const char *drumsynth_get_kit_name(const DrumsynthEngine *engine, uint32_t *revision) {
  if (revision) *revision = engine->kit_revision;
  return engine->kit_name;
}

static void set_kit_name(DrumsynthEngine *engine, const char name[MAX_PATH_BYTES]) {
  memcpy(engine->kit_name, name, sizeof engine->kit_name);
  engine->kit_revision++;
}

// Overwrites `engine->fading_mixer`, which must be nullptr or have another owner.
static void switch_mixer(DrumsynthEngine *engine, KitMixer *mixer) {
  kit_mixer_fade_out(engine->mixer);
  engine->fading_mixer = engine->mixer;
  engine->mixer = mixer;
  engine->is_muted = false;
  kit_mixer_apply_controls(mixer, &engine->controls);
}

static void mute_mixer(DrumsynthEngine *engine) {
  kit_mixer_fade_out(engine->mixer);
  engine->is_muted = true;
}

static void apply_kit_replacement(DrumsynthEngine *engine, Replacement *replacement) {
  engine->generation = replacement->generation;
  engine->choice = replacement->choice;
  set_kit_name(engine, replacement->kit_name);
  engine->previous_selected_choice = -1;
  if (engine->requested_generation != replacement->generation) engine->has_kit_request = false;
  KitMixer *mixer = replacement->mixer;
  if (mixer) {
    replacement->mixer = engine->fading_mixer;
    switch_mixer(engine, mixer);
  } else {
    mute_mixer(engine);
  }
  replacement->next_retired = engine->retired_replacements;
  engine->retired_replacements = replacement;
}

// Ends the binding of the caller's kit once the preset control has left the bound value.
static void unbind_kit_if_preset_changed(DrumsynthEngine *engine) {
  const int choice = get_selected_choice(&engine->controls);
  if (choice == engine->previous_selected_choice) return;
  KitBinding expected = {engine->generation, engine->previous_selected_choice};
  const KitBinding unbound = {engine->generation, OWN_KIT};
  atomic_compare_exchange_strong(&engine->binding, &expected, unbound);
  engine->previous_selected_choice = choice;
}

// Moves the fading mixer and replaced voices, once silent, into the empty `retired_` fields of `job`.
// Returns whether `job` holds any of them.
static bool collect_retired_objects(DrumsynthEngine *engine, Job *job) {
  if (engine->fading_mixer && !job->retired_mixer && kit_mixer_is_silent(engine->fading_mixer)) {
    job->retired_mixer = engine->fading_mixer;
    engine->fading_mixer = nullptr;
  }
  KitMixer *mixer = engine->mixer;
  bool has_retired_objects = job->retired_mixer != nullptr;
  for (int i = 0; i < KIT_MAX_PADS; i++) {
    if (i < mixer->drum_count && !job->retired_voices[i])
      job->retired_voices[i] = channel_remove_retired_voice(&mixer->drums[i].channel);
    has_retired_objects |= job->retired_voices[i] != nullptr;
  }
  return has_retired_objects;
}

// A result that cannot be installed yet stays in `job` until a fading mixer or voice is silent.
static void apply_job_results(DrumsynthEngine *engine, Job *job) {
  if (job->generation != engine->generation) {
    job->state = REQUEST_IDLE; // the next job, which frees the retired replacements, frees these results too
    return;
  }
  collect_retired_objects(engine, job);
  if (job->mixer && engine->fading_mixer) return;
  if (job->mixer) switch_mixer(engine, job->mixer);
  if (job->kind == JOB_SELECT_PRESET && !job->mixer) mute_mixer(engine);
  if (job->kind == JOB_LOAD_KIT) {
    if (job->mixer) engine->choice = OWN_KIT;
    set_kit_name(engine, job->kit_name);
  }
  job->mixer = nullptr;
  KitMixer *mixer = engine->mixer;
  bool are_all_installed = true;
  for (int i = 0; i < mixer->drum_count; i++)
    if (job->voices[i].main)
      are_all_installed &= kit_mixer_install_voices(mixer, &mixer->drums[i], &job->voices[i]);
  if (are_all_installed) job->state = REQUEST_IDLE;
}

void engine_apply_changes(DrumsynthEngine *engine) {
  // The loads avoid a locked instruction in a block that has no change.
  Replacement *replacement =
      engine->pending_replacement ? atomic_exchange(&engine->pending_replacement, nullptr) : nullptr;
  if (replacement || engine->have_controls_changed) {
    engine->have_controls_changed = false;
    engine->controls = engine_read_controls(engine);
    if (replacement) apply_kit_replacement(engine, replacement);
    unbind_kit_if_preset_changed(engine);
    kit_mixer_apply_controls(engine->mixer, &engine->controls);
  }
  if (engine->job.state == REQUEST_DONE) apply_job_results(engine, &engine->job);
}

// Sets the kind and inputs of `job`, and returns whether it has anything to build.
static bool prepare_background_job(DrumsynthEngine *engine, Job *job) {
  KitMixer *mixer = engine->mixer;
  job->generation = engine->generation;
  job->controls = engine->controls;
  job->active_mixer = mixer;
  if (engine->has_kit_request) {
    memcpy(job->kit_name, engine->requested_kit_name, sizeof job->kit_name);
    engine->has_kit_request = false;
    job->choice = get_selected_choice(&engine->controls);
    job->kind = JOB_LOAD_KIT;
    return true;
  }
  const KitBinding binding = engine->binding;
  const int choice = resolve_preset_choice(&engine->controls, binding.choice);
  if (choice != engine->choice) {
    job->choice = engine->choice = choice;
    job->kind = JOB_SELECT_PRESET;
    return true;
  }
  bool needs_rebuild = false;
  for (int i = 0; i < mixer->drum_count; i++) {
    job->needs_rebuild[i] = update_rebuild_parameters(&mixer->drums[i]);
    needs_rebuild |= job->needs_rebuild[i];
  }
  job->kind = JOB_REBUILD_VOICES;
  return needs_rebuild;
}

bool drumsynth_poll_background_job(DrumsynthEngine *engine) {
  Job *job = &engine->job;
  const FloatMode mode = float_mode_flush_denormals();
  engine_apply_changes(engine);
  float_mode_restore(mode);
  if (job->state != REQUEST_IDLE) return job->state == REQUEST_PENDING;
  const bool must_free = collect_retired_objects(engine, job);
  const bool must_build = prepare_background_job(engine, job);
  if (!must_free && !must_build && !engine->retired_replacements) return false;
  job->retired_replacements = engine->retired_replacements; // no job can still be reading their mixers
  engine->retired_replacements = nullptr;
  job->state = REQUEST_PENDING;
  return true;
}
