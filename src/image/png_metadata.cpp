// Exif, XMP, Photoshop blocks and editors' own text chunks can each hold a thumbnail of the original image,
// which would undo a blur. So only listed chunks are copied, and the orientation is written into a new Exif
// chunk.
#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <string>
#include <string_view>

#include "image/png_chunks.h"

namespace {

using std::string_view;
using namespace std::string_view_literals;

string_view get_chunk_data(const unsigned char *chunk) {
  return {(const char *)lodepng_chunk_data_const(chunk), lodepng_chunk_length(chunk)};
}

// Returns the keyword of a text chunk, or an empty string for any other chunk.
string_view get_keyword(const unsigned char *chunk) {
  const bool is_text = std::ranges::any_of(std::array{"tEXt", "zTXt", "iTXt"}, [&](const char *type) {
    return lodepng_chunk_type_equals(chunk, type);
  });
  const string_view data = get_chunk_data(chunk);
  return is_text && data.contains('\0') ? data.substr(0, data.find('\0')) : "";
}

// The keywords that the PNG specification defines for human-readable text.
bool is_standard_keyword(string_view keyword) {
  return std::ranges::any_of(std::array{"Title", "Author", "Description", "Copyright", "Creation Time",
                                        "Software", "Disclaimer", "Warning", "Source", "Comment"},
                             [&](const char *standard) {
                               return keyword.size() == strlen(standard) &&
                                      strncasecmp(keyword.data(), standard, keyword.size()) == 0;
                             });
}

// Each orientation is from 1 to 8, or 0 if none is given.
constexpr unsigned MAX_ORIENTATION = 8;

// Exif is a TIFF header, which points to a directory of tagged entries.
unsigned parse_exif_orientation(string_view exif) {
  constexpr size_t ENTRY_BYTES = 12, ORIENTATION_TAG = 0x112, TYPE_LONG = 4;
  if (exif.starts_with("Exif\0\0"sv)) exif.remove_prefix(6);
  const bool is_big_endian = exif.starts_with("MM");
  if (!is_big_endian && !exif.starts_with("II")) return 0;
  const auto read_integer = [&](size_t offset, size_t byte_count) { // 0 past the end
    size_t value = 0;
    for (size_t i = 0; i < byte_count && offset + byte_count <= exif.size(); i++)
      value = value << 8 | (uint8_t)exif[offset + (is_big_endian ? i : byte_count - 1 - i)];
    return value;
  };
  const size_t directory = read_integer(4, 4);
  const size_t end = MIN(directory + 2 + ENTRY_BYTES * read_integer(directory, 2), exif.size());
  for (size_t entry = directory + 2; entry < end; entry += ENTRY_BYTES) {
    if (read_integer(entry, 2) != ORIENTATION_TAG) continue;
    const size_t orientation = read_integer(entry + 8, read_integer(entry + 2, 2) == TYPE_LONG ? 4 : 2);
    return orientation <= MAX_ORIENTATION ? (unsigned)orientation : 0;
  }
  return 0;
}

// ImageMagick's and Exiv2's form: an empty line, a name, a length, and then lines of hexadecimal digits.
unsigned parse_raw_profile_orientation(string_view text) {
  for (int line = 0; line < 3; line++) text.remove_prefix(text.find('\n') + 1);
  std::string exif;
  while (text.size() >= 2) {
    uint8_t byte = 0;
    const char *digits = text.data();
    const bool is_hex = std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    if (is_hex) exif += (char)byte;
    text.remove_prefix(is_hex ? 2 : 1);
  }
  return parse_exif_orientation(exif);
}

// The orientation is an attribute, tiff:Orientation="6", or an element, <tiff:Orientation>6.
unsigned parse_xmp_orientation(string_view xmp) {
  constexpr string_view NAME = "tiff:Orientation";
  if (!xmp.contains(NAME)) return 0;
  const size_t index = xmp.find_first_not_of("=\"'> ", xmp.find(NAME) + NAME.size());
  const unsigned orientation = index < xmp.size() ? (unsigned)(xmp[index] - '0') : 0;
  return orientation <= MAX_ORIENTATION ? orientation : 0;
}

// Decompresses a text chunk for `parse`.
unsigned parse_text_chunk(const unsigned char *chunk, unsigned (*parse)(string_view)) {
  lodepng::State state;
  if (!chunk || lodepng_inspect_chunk(&state, 0, chunk, PNG_CHUNK_FRAME_BYTES + get_chunk_data(chunk).size()))
    return 0;
  const LodePNGInfo &info = state.info_png;
  return parse(info.text_num ? info.text_strings[0] : info.itext_num ? info.itext_strings[0] : "");
}

unsigned find_orientation(ByteBuffer png) {
  const unsigned char *exif = nullptr, *raw_profile = nullptr, *xmp = nullptr;
  for_each_chunk(png, [&](const unsigned char *chunk) {
    const string_view keyword = get_keyword(chunk);
    const bool is_raw_exif = keyword == "Raw profile type exif" || keyword == "Raw profile type APP1";
    if (!exif && lodepng_chunk_type_equals(chunk, "eXIf") && has_valid_crc(chunk)) exif = chunk;
    if (!raw_profile && is_raw_exif && has_valid_crc(chunk)) raw_profile = chunk;
    if (!xmp && keyword == "XML:com.adobe.xmp" && has_valid_crc(chunk)) xmp = chunk;
  });
  unsigned orientation = exif ? parse_exif_orientation(get_chunk_data(exif)) : 0;
  if (!orientation) orientation = parse_text_chunk(raw_profile, parse_raw_profile_orientation);
  return orientation ? orientation : parse_text_chunk(xmp, parse_xmp_orientation);
}

[[nodiscard]] bool append_orientation(unsigned char orientation, ByteBuffer *metadata) {
  const unsigned char exif[] = {
      'M', 'M',         0, 42, 0, 0, 0, 8, // big-endian TIFF, with its directory at byte 8
      0,   1,                              // one entry:
      1,   0x12,        0, 3,  0, 0, 0, 1, // orientation, one 16-bit value
      0,   orientation, 0, 0,              // padded to 4 bytes
      0,   0,           0, 0,              // no further directory
  };
  return lodepng_chunk_create(&metadata->bytes, &metadata->size, sizeof exif, "eXIf", exif) == 0;
}

} // namespace

bool collect_metadata(ByteBuffer png, ByteBuffer *metadata) {
  // Colour space and resolution. Each is valid once, before the pixels.
  struct {
    const char *type;
    size_t length; // 0 if it varies
    bool is_expected = true;
  } rules[] = {{"gAMA", 4}, {"cHRM", 32}, {"sRGB", 1}, {"iCCP", 0}, {"cICP", 4}, {"pHYs", 9}};
  bool ok = true;
  for_each_chunk(png, [&](const unsigned char *chunk) {
    bool is_kept = is_standard_keyword(get_keyword(chunk)) && has_valid_crc(chunk);
    for (auto &rule : rules) {
      const bool matches = rule.is_expected && lodepng_chunk_type_equals(chunk, rule.type) &&
                           (!rule.length || rule.length == lodepng_chunk_length(chunk)) &&
                           has_valid_crc(chunk);
      is_kept |= matches;
      if (matches || lodepng_chunk_type_equals(chunk, "IDAT")) rule.is_expected = false;
    }
    if (ok && is_kept) ok = lodepng_chunk_append(&metadata->bytes, &metadata->size, chunk) == 0;
  });
  const unsigned orientation = find_orientation(png);
  return ok && (!orientation || append_orientation((unsigned char)orientation, metadata));
}
