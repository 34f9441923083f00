#include "audio/stems.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "file/manifest.h"
#include "file/output_directory.h"
#include "file/output_file.h"

#define MANIFEST_NAME ".stem-checksums"

constexpr int CHUNK_FRAMES = 2048;
constexpr int MIX_INDEX = 0;
constexpr int FIRST_STEM_INDEX = 1;

static const char command_name[] = "render";

typedef struct Track {
  SoundFile *file;
  char path[PATH_MAX + NAME_MAX]; // empty for the mix
} Track;

struct Stems {
  OutputDirectory directory;
  char manifest_path[PATH_MAX + sizeof MANIFEST_NAME]; // empty if there is no directory
  Manifest previous_manifest;
  int track_count;
  Track tracks[];
};

static bool is_unmodified_stem(const Manifest *manifest, const char *path) {
  for (ManifestEntry entry = {}; manifest_get_next_entry(manifest, &entry);)
    if (is_same_file(entry.path, path) && manifest_entry_is_unmodified(&entry)) return true;
  return false;
}

// The user may write to the directory during the render, so this runs before and after it.
[[nodiscard]] static bool check_existing_files(Stems *stems, Error *error) {
  manifest_free(&stems->previous_manifest);
  if (!manifest_read(&stems->previous_manifest, stems->manifest_path, command_name, "a list of stems", error))
    return false;
  for (int i = FIRST_STEM_INDEX; i < stems->track_count; i++) {
    const char *path = stems->tracks[i].path;
    struct stat status;
    if (lstat(path, &status) == 0 &&
        !(S_ISREG(status.st_mode) && is_unmodified_stem(&stems->previous_manifest, path)))
      return FAIL(error,
                  "%s is not a stem from an earlier render, or has been edited since; move it, or name "
                  "another --stems directory",
                  path);
  }
  return true;
}

[[nodiscard]] static bool open_stem_directory(Stems *stems, const StemsRequest *request, Error *error) {
  if (!output_directory_open(&stems->directory, request->directory, error)) return false;
  snprintf(stems->manifest_path, sizeof stems->manifest_path, "%s/" MANIFEST_NAME, request->directory);
  for (int i = 0; i < request->stem_count; i++) {
    Track *track = &stems->tracks[FIRST_STEM_INDEX + i];
    snprintf(track->path, sizeof track->path, "%s/%s.wav", request->directory, request->stem_names[i]);
  }
  return check_existing_files(stems, error);
}

[[nodiscard]] static bool create_track_files(Stems *stems, const StemsRequest *request, Error *error) {
  SoundFormat format = request->format;
  for (int i = 0; i < stems->track_count; i++) {
    const char *path = i == MIX_INDEX ? request->mix_path : stems->tracks[i].path;
    format.dither_seed = (uint32_t)i;
    if (!path) continue;
    stems->tracks[i].file = sound_file_create(path, format, request->expected_frames, error);
    if (!stems->tracks[i].file) return false;
  }
  return true;
}

Stems *stems_create(const StemsRequest *request, Error *error) {
  const int track_count = FIRST_STEM_INDEX + request->stem_count;
  Stems *stems = allocate_zeroed(1, sizeof *stems + (size_t)track_count * sizeof(Track), error);
  if (!stems) return nullptr;
  stems->track_count = track_count;
  if ((!request->directory || open_stem_directory(stems, request, error)) &&
      create_track_files(stems, request, error))
    return stems;
  stems_discard(stems);
  return nullptr;
}

[[nodiscard]] static bool write_stem_frames(void *context, const float *samples, size_t frame_count,
                                            Error *error) {
  const Stems *stems = context;
  const size_t stride = 2 * (size_t)stems->track_count;
  float stereo_frames[CHUNK_FRAMES][2];
  for (size_t start = 0; start < frame_count; start += CHUNK_FRAMES) {
    const size_t chunk_frames = MIN(frame_count - start, CHUNK_FRAMES);
    for (int i = 0; i < stems->track_count; i++) {
      SoundFile *file = stems->tracks[i].file;
      for (size_t t = 0; t < chunk_frames; t++)
        memcpy(stereo_frames[t], samples + (start + t) * stride + 2 * i, sizeof stereo_frames[t]);
      if (file && !sound_file_write(file, stereo_frames[0], chunk_frames, error)) return false;
    }
  }
  return true;
}

SoundSink stems_get_sink(Stems *stems) { return (SoundSink){write_stem_frames, stems}; }

[[nodiscard]] static bool write_stem_manifest(const Stems *stems, Error *error) {
  char *text = nullptr;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  if (!stream) return FAIL(error, "cannot write %s: %m", stems->manifest_path);
  manifest_write_heading(stream, command_name);
  bool ok = true;
  for (int i = FIRST_STEM_INDEX; ok && i < stems->track_count; i++) {
    uint32_t checksum = 0;
    ok = sound_file_compute_checksum(stems->tracks[i].file, &checksum, error);
    manifest_write_entry(stream, checksum, "", basename(stems->tracks[i].path));
  }
  manifest_write_trailer(stream, &text, &size);
  if (ferror(stream) | fclose(stream)) ok = FAIL(error, "cannot write %s: %m", stems->manifest_path);
  ok = ok && write_whole_file(stems->manifest_path, text, size, error);
  free(text);
  return ok;
}

static bool is_current_stem_path(const Stems *stems, const char *path) {
  for (int i = FIRST_STEM_INDEX; i < stems->track_count; i++)
    if (is_same_file(path, stems->tracks[i].path)) return true;
  return false;
}

[[nodiscard]] static bool schedule_stale_stem_removal(const Stems *stems, Error *error) {
  for (ManifestEntry entry = {}; manifest_get_next_entry(&stems->previous_manifest, &entry);)
    if (!is_current_stem_path(stems, entry.path) && manifest_entry_is_unmodified(&entry) &&
        !output_schedule_removal(entry.path, error))
      return false;
  return true;
}

bool stems_commit(Stems *stems, Error *error) {
  output_begin_transaction();
  // Removals come first, because the mix may take a stale stem's name.
  bool ok =
      !stems->manifest_path[0] || (write_stem_manifest(stems, error) && check_existing_files(stems, error) &&
                                   schedule_stale_stem_removal(stems, error));
  for (int i = 0; ok && i < stems->track_count; i++) {
    double gain = 1;
    ok = !stems->tracks[i].file || sound_file_commit(stems->tracks[i].file, &gain, error);
    stems->tracks[i].file = nullptr;
  }
  ok = output_end_transaction(ok, error);
  stems_discard(stems);
  return ok;
}

void stems_discard(Stems *stems) {
  if (!stems) return;
  for (int i = 0; i < stems->track_count; i++) sound_file_discard(stems->tracks[i].file);
  output_directory_close(&stems->directory);
  manifest_free(&stems->previous_manifest);
  free(stems);
}
