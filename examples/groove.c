// Writes one bar of drums to standard output, as raw stereo floats:
//   cc groove.c -o groove $(pkg-config --cflags --libs drumsynth)
//   ./groove | aplay -f FLOAT_LE -c 2 -r 48000
#include <drumsynth.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int BEAT_FRAMES = 24000;
static DrumsynthError error;

static void exit_on_failure(bool ok) {
  if (ok) return;
  fprintf(stderr, "groove: %s\n", error.message);
  exit(EXIT_FAILURE);
}

int main(void) {
  setlocale(LC_ALL, ""); // the library reads "0.25" in any locale
  DrumsynthKit *kit = drumsynth_kit_load("standard", nullptr, &error);
  exit_on_failure(
      kit && drumsynth_kit_set_key(kit, drumsynth_kit_find_pad(kit, 38), "head.decay", "0.25 s", &error));
  DrumsynthEngine *engine = drumsynth_create(kit, &(DrumsynthOptions){.rate_hz = 48000}, &error);
  drumsynth_kit_destroy(kit);
  exit_on_failure(engine);

  const int snare_level = drumsynth_find_control(DRUMSYNTH_INSTRUMENT_KIT, "snare_level");
  drumsynth_set_control(engine, snare_level, -3);
  const size_t state_size = drumsynth_save_state(engine, nullptr, 0);
  unsigned char state[state_size];
  drumsynth_save_state(engine, state, state_size);
  drumsynth_set_control(engine, snare_level, -60); // the restore undoes this
  exit_on_failure(drumsynth_restore_state(engine, state, state_size, &error) &&
                  drumsynth_run_all_background_jobs(engine, &error));

  for (int beat = 0; beat < 4; beat++) {
    static float frames[BEAT_FRAMES][2];
    drumsynth_send_midi(engine, 0, (uint8_t[]){0x99, beat % 2 ? 38 : 36, 100}, 3); // snare or kick
    drumsynth_send_midi(engine, BEAT_FRAMES / 2, (uint8_t[]){0x99, 42, 80}, 3);    // closed hi-hat
    drumsynth_render(engine, frames[0], BEAT_FRAMES);
    fwrite(frames, sizeof frames, 1, stdout);
  }
  drumsynth_destroy(engine);
}
