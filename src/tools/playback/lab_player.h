// The lab membrane as an instrument: each stroke adds its velocity to the struck node.
#pragma once

#include "compute/backend.h"
#include "fem/lab/membrane.h"

#define LAB_BUILTIN_NAME "lab"

// `text` is the contents of the file `name`, or nullptr if `name` is built in. If it is not a lab membrane,
// this only sets `*is_lab` to false. A nonzero `nodes_per_side` replaces lab.grid.
[[nodiscard]] bool lab_player_parse_membrane(const char *name, const char *text, int nodes_per_side,
                                             bool *is_lab, LabMembrane *membrane, Error *error);

typedef struct LabPlayer LabPlayer;

[[nodiscard]] LabPlayer *lab_player_create(const LabMembrane *membrane, int rate_hz, Execution execution,
                                           Error *error);
void lab_player_destroy(LabPlayer *player);

// The stroke lands on the next frame that is rendered. Returns false if the queue is full.
[[nodiscard]] bool lab_player_queue_stroke(LabPlayer *player, double velocity);

// Writes interleaved stereo. Both channels are the displacement, limited and delayed by the latency.
[[nodiscard]] bool lab_player_render(LabPlayer *player, float *samples, size_t frame_count, Error *error);
int lab_player_get_latency_frames(void);

// The number of frames rendered since the last stroke decayed.
uint64_t lab_player_get_silent_frames(const LabPlayer *player);

// Returns the peak since the previous call. Any thread may call it.
float lab_player_read_and_reset_peak(LabPlayer *player);

const char *lab_player_get_description(const LabPlayer *player);

// Times the membrane, which must be at rest, in blocks of `block_frames`. If it is too slow for real time,
// fails with a message that suggests a smaller grid.
[[nodiscard]] bool lab_player_check_speed(LabPlayer *player, size_t block_frames, Error *error);
