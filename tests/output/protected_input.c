#define SUITE "protected_input"
#include <stdlib.h>

#include "image/canvas.h"
#include "support/midi_writer.h"
#include "support/shell.h"

// Each command has one input as its output. The .wav files are symbolic or hard links to inputs.
static const char *const commands[] = {
    "hit drum.ini -o preset.wav",
    "hit drum.ini -o shape.wav",
    "hit drum.ini --picture ./shape.png",
    "hit drum.ini --shape circle --picture shape.png",
    "hit tom --shape shape.png --picture shape.png",
    "render song.mid --kit conga -o song.wav",
    "render - --kit conga -o song.wav <song.mid",
    "render song.mid --kit kit.ini -o kit.wav",
    "render song.mid --kit kit.ini -o preset.wav",
    "render song.mid --kit kit.ini -o shape.wav",
};

TEST_EACH(no_output_replaces_an_input, commands) {
  Image shape;
  ASSERT_OK(canvas_create(&shape, 32, 32, &error));
  canvas_fill_rectangle(&shape, (Rectangle){4, 4, 24, 24}, FOREGROUND_COLOUR);
  ASSERT_OK(png_write("shape.png", &shape, &error));
  free(shape.pixels);
  write_text("drum.ini", "[head]\npitch = 150\nnodes = 24\ndecay = 0.05\nshape = shape.png\n");
  write_text("kit.ini", "[a]\npreset = drum.ini\nnotes = 38\n");
  midi_begin_in_ms();
  MIDI_EVENT(0, 0x99, 38, 100);
  midi_end_track(0);
  midi_save("song.mid");
  SHELL_OK(
      "ln -s drum.ini preset.wav; ln shape.png shape.wav; ln -s song.mid song.wav; ln kit.ini kit.wav; cksum "
      "* >../before");
  assert_rejected(run_shell("drumsynth %s", commands[_i]), 2, "is also an input");
  SHELL_OK("cksum $(ls -A) | cmp - ../before");
}

TEST(a_file_with_a_built_in_preset_s_name_is_not_an_input) {
  ck_assert_str_eq(SHELL_OK("echo old >conga; drumsynth hit conga --steps 10 -o conga && head -c 4 conga"),
                   "RIFF");
}
