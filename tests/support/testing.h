// What every test file needs. A file is a suite, and a test is found without being listed anywhere:
//
//   #define SUITE "ring_buffer"
//   #include "support/testing.h"
//   TEST(a_full_buffer_rejects_writes) { ck_assert(...); }
//
// Each test runs in its own process and its own empty directory.
#pragma once

#include <check.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

// A test is counted as skipped if one of its requirements is not met.
typedef enum Requirements : int {
  REQUIRES_NOTHING = 0,
  REQUIRES_GPU = 1,
  REQUIRES_REFERENCE_DATA = 2,
  REQUIRES_PLAIN_BUILD = 4, // no sanitizer: it is long, or it limits or measures memory
  REQUIRES_JACK = 8,        // its server, jackd
  REQUIRES_SOURCE = 16,     // SOURCE_DIRECTORY, which it was built from
  REQUIRES_REALTIME = 32,   // permission to use SCHED_FIFO
} Requirements;

void register_test(const char *suite, const TTest *test, int run_count, int requirements, const char *tags);

// The body runs `run_count` times, with the index in _i. CK_INCLUDE_TAGS selects tests by `tags`.
#define TEST_WITH(name, run_count, requirements, tags)                 \
  static void name(int _i);                                            \
  [[gnu::constructor]] static void register_##name(void) {             \
    static const TTest test = {#name, name, __FILE__, __LINE__};       \
    register_test(SUITE, &test, (int)(run_count), requirements, tags); \
  }                                                                    \
  static void name([[maybe_unused]] int _i)

#define TEST(name) TEST_WITH(name, 1, REQUIRES_NOTHING, "")
#define TEST_EACH(name, cases) TEST_WITH(name, COUNT_OF(cases), REQUIRES_NOTHING, "")
#define TEST_REQUIRING(requirements, name) TEST_WITH(name, 1, requirements, "")
#define THREADED_TEST(name) TEST_WITH(name, 1, REQUIRES_NOTHING, "threads") // also runs under ThreadSanitizer

// For calls that report through an Error: `ASSERT_OK(thing = thing_open(&error))`.
extern Error error;
#define ASSERT_OK(call) ck_assert_msg(call, "%s: %s", #call, error.message)
#define ASSERT_FAILS(call, expected_text)                                                                  \
  ck_assert_msg(!(call) && strstr(error.message, expected_text), "expected '%s', got '%s'", expected_text, \
                error.message)

// The path of a file in the reference data, which is kept outside the project. Valid until the next call.
const char *get_reference_path(const char *name);

// The directory that contains the programs under test.
const char *get_build_directory(void);

// Seeded random numbers: the same in every run. Both ends are included.
void set_random_seed(int seed);
int get_random_int(int min, int max);
double get_random_real(double min, double max);

// Like fmax(), but a NaN is kept.
double compute_max_or_nan(double a, double b);

// RMS of the difference over RMS of the reference; 0 when they are equal, and NaN if either has one.
double compute_relative_rms_error(const float *samples, const double *reference, size_t sample_count);
