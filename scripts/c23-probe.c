// The C23 that the code needs of a compiler. meson.build and scripts/build try to compile this.
enum Probe : int { PROBE };
constexpr int probe_value = PROBE;
[[nodiscard]] bool is_null(const void *pointer) { return pointer == nullptr; }
