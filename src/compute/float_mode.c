#include "compute/float_mode.h"

#if defined(__x86_64__)

static constexpr FloatMode FLUSH_DENORMALS = 0x8040; // MXCSR's FTZ and DAZ
FloatMode float_mode_get(void) { return __builtin_ia32_stmxcsr(); }
void float_mode_restore(FloatMode mode) { __builtin_ia32_ldmxcsr((unsigned)mode); }

#elif defined(__aarch64__)

static constexpr FloatMode FLUSH_DENORMALS = 1 << 24; // FPCR's FZ
FloatMode float_mode_get(void) {
  FloatMode mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void float_mode_restore(FloatMode mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }

#else // WebAssembly has no such mode

static constexpr FloatMode FLUSH_DENORMALS = 0;
FloatMode float_mode_get(void) { return 0; }
void float_mode_restore(FloatMode) {}

#endif

FloatMode float_mode_flush_denormals(void) {
  FloatMode previous_mode = float_mode_get();
  float_mode_restore(previous_mode | FLUSH_DENORMALS);
  return previous_mode;
}
