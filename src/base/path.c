#include "base/path.h"

#include "base/ascii.h"

#ifdef _WIN32
static constexpr bool IS_WINDOWS = true;
#else
static constexpr bool IS_WINDOWS = false;
#endif

// Whether `path` begins like C:\ or \\server. Only Windows reads C:/ that way.
static bool has_windows_root(const char *path) {
  if (path[0] == '\\') return path[1] == '\\';
  return ascii_is_letter(path[0]) && path[1] == ':' && (path[2] == '\\' || (IS_WINDOWS && path[2] == '/'));
}

static bool is_separator(const char *path, size_t index) {
  return path[index] == '/' || (path[index] == '\\' && (IS_WINDOWS || has_windows_root(path)));
}

const char *get_file_name(const char *path) {
  size_t index = strlen(path);
  while (index > 0 && !is_separator(path, index - 1)) index--;
  return path + index;
}

bool is_path(const char *name) { return strchr(name, '.') || get_file_name(name) != name; }

const char *get_extension(const char *path) {
  const char *dot = strrchr(get_file_name(path), '.');
  return dot ? dot : "";
}

bool has_extension(const char *path, const char *extension) {
  return equals_ignoring_case(get_extension(path), extension);
}

void resolve_relative_path(const char *origin, const char *path, char *result, size_t size) {
  const bool is_absolute = is_separator(path, 0) || has_windows_root(path);
  snprintf(result, size, "%.*s%s", is_absolute ? 0 : (int)(get_file_name(origin) - origin), origin, path);
}
