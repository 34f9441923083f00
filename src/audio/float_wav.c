#include "audio/float_wav.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "the header and samples are written in host byte order");

typedef struct [[gnu::packed]] ChunkHeader {
  [[gnu::nonstring]] char id[4];
  uint32_t size;
} ChunkHeader;

typedef struct [[gnu::packed]] WaveFormat {
  uint16_t format_tag, channel_count;
  uint32_t rate_hz, bytes_per_second;
  uint16_t bytes_per_frame, bits_per_sample, extension_size;
} WaveFormat;
static_assert(sizeof(WaveFormat) == 18);

typedef struct [[gnu::packed]] FloatWavHeader {
  ChunkHeader riff_chunk;
  [[gnu::nonstring]] char form_type[4];
  ChunkHeader format_chunk;
  WaveFormat format;
  ChunkHeader fact_chunk;
  uint32_t frame_count;
  ChunkHeader data_chunk;
} FloatWavHeader;

bool write_float_wav_header(FILE *stream, SoundFormat format, int64_t frame_count) {
  constexpr int WAVE_FORMAT_IEEE_FLOAT = 3;
  const uint16_t bytes_per_frame = (uint16_t)((size_t)format.channel_count * sizeof(float));
  const uint32_t data_size = (uint32_t)(frame_count * bytes_per_frame);
  const FloatWavHeader header = {
      .riff_chunk = {"RIFF", (uint32_t)(sizeof header - sizeof(ChunkHeader)) + data_size},
      .form_type = "WAVE",
      .format_chunk = {"fmt ", sizeof header.format},
      .format = {.format_tag = WAVE_FORMAT_IEEE_FLOAT,
                 .channel_count = (uint16_t)format.channel_count,
                 .rate_hz = (uint32_t)format.rate_hz,
                 .bytes_per_second = (uint32_t)format.rate_hz * bytes_per_frame,
                 .bytes_per_frame = bytes_per_frame,
                 .bits_per_sample = 32},
      .fact_chunk = {"fact", sizeof header.frame_count},
      .frame_count = (uint32_t)frame_count,
      .data_chunk = {"data", data_size},
  };
  return fseek(stream, 0, SEEK_SET) == 0 && fwrite(&header, sizeof header, 1, stream) == 1 &&
         fflush(stream) == 0;
}
