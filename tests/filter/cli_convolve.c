#define SUITE "cli_convolve"
#include <glob.h>
#include <stdlib.h>

#include "compute/backend.h"
#include "file/input_file.h"
#include "file/output_file.h"
#include "image/png_codec.h"
#include "support/shell.h"

// Decodes at the file's own bit depth if `chunks` is given, and otherwise as 8-bit RGBA.
static Raster read_png(const char *path, ByteBuffer *chunks) {
  ByteBuffer png = {};
  Raster raster = {};
  png.bytes = (unsigned char *)read_whole_file(path, 1 << 26, &png.size, &error);
  ASSERT_OK(png.bytes && png_decode(png, 1 << 24, &raster, chunks, &error));
  free(png.bytes);
  return raster;
}

static void write_png(const char *path, Raster raster, ByteBuffer chunks) {
  ByteBuffer png = {};
  ASSERT_OK(png_encode(&raster, chunks, &png, &error) && write_whole_file(path, png.bytes, png.size, &error));
  free(png.bytes);
}

static void assert_images_equal(const char *path, const char *expected_path, bool with_depth_and_chunks) {
  ByteBuffer chunks[2] = {};
  Raster a = read_png(path, with_depth_and_chunks ? &chunks[0] : nullptr);
  Raster b = read_png(expected_path, with_depth_and_chunks ? &chunks[1] : nullptr);
  ck_assert_msg(a.width == b.width && a.height == b.height && a.channel_count == b.channel_count &&
                    a.type == b.type && memcmp(a.samples, b.samples, raster_get_byte_count(&a)) == 0 &&
                    chunks[0].size == chunks[1].size &&
                    (!chunks[0].size || memcmp(chunks[0].bytes, chunks[1].bytes, chunks[0].size) == 0),
                "%s differs from %s", path, expected_path);
  free(a.samples);
  free(b.samples);
  free(chunks[0].bytes);
  free(chunks[1].bytes);
}

static void assert_course_images_match(const char *flags) {
  static const char *const jobs[][2] = {
      {"Test_2.png", "Test_2_convolve_students.png"},
      {"test.png --round down", "test_convolve_3x3.png"},
      {"test.png --kernel lab5", "test_convolve_5x5.png"},
      {"test.png --kernel lab7", "test_convolve_7x7.png"},
      {"test.png --kernel w7.txt", "test_convolve_7x7.png"},
      {"cinque_terre_small.png --kernel lab-blur", "cinque_terre_small_blur_gold.png"},
      {"cinque_terre_small.png --round down --kernel blur9_sigma2.txt --border clamp",
       "cinque_terre_small_blur_gold.png"}};
  for (size_t i = 0; i < COUNT_OF(jobs); i++) {
    char expected_path[128];
    SHELL_OK("out=$PWD/a.png; cd %s; drumsynth convolve %s $out %s", get_reference_path("lab"), jobs[i][0],
             flags);
    snprintf(expected_path, sizeof expected_path, "lab/%s", jobs[i][1]);
    assert_images_equal("a.png", get_reference_path(expected_path), false);
  }
}

TEST_REQUIRING(REQUIRES_REFERENCE_DATA | REQUIRES_PLAIN_BUILD, the_cpu_gives_the_course_s_images) {
  assert_course_images_match("--backend serial");
  assert_course_images_match("--backend cpu");
  assert_course_images_match("--backend cpu 7");
}

TEST_REQUIRING(REQUIRES_REFERENCE_DATA | REQUIRES_GPU, the_gpu_gives_the_course_s_images) {
  assert_course_images_match("--backend cuda");
  assert_course_images_match("--backend cuda 3000");
}

TEST_REQUIRING(REQUIRES_REFERENCE_DATA, every_valid_file_of_pngsuite_passes_through_unchanged) {
  glob_t matches;
  int rejected_count = 0;
  write_text("one.txt", "1");
  ck_assert_int_eq(glob(get_reference_path("png/*.png"), 0, nullptr, &matches), 0);
  for (size_t i = 0; i < matches.gl_pathc; i++) {
    const char *path = matches.gl_pathv[i];
    CommandResult result = run_shell("drumsynth convolve %s a.png --kernel one.txt", path);
    if (basename(path)[0] == 'x') {
      assert_rejected(result, 1, path);
      rejected_count++;
    } else {
      assert_success_and_get_output(result);
      assert_images_equal("a.png", path, true);
      assert_images_equal("a.png", path, false);
    }
  }
  ck_assert(rejected_count == 14 && matches.gl_pathc == 175);
  globfree(&matches);
}

TEST(sixteen_bits_alpha_and_gamma_are_preserved_when_the_input_is_overwritten) {
  unsigned char gamma[] = {0, 0, 0, 4, 'g', 'A', 'M', 'A', 0, 0, 0xB1, 0x8F, 0x0B, 0xFC, 0x61, 0x05};
  write_png("a.png", (Raster){2, 1, 2, SAMPLE_16, (uint16_t[]){1001, 7, 40000, 65535}},
            (ByteBuffer){gamma, sizeof gamma});
  write_png("b.png", (Raster){2, 1, 2, SAMPLE_16, (uint16_t[]){2503, 7, 65535, 65535}},
            (ByteBuffer){gamma, sizeof gamma});
  SHELL_OK("echo 2.5 >k.txt; drumsynth convolve a.png a.png --kernel k.txt && grep -q gAMA a.png");
  assert_images_equal("a.png", "b.png", true);
}

// Noise does not compress, and this much of it spans several strips.
TEST(a_large_image_round_trips_through_compression_in_strips) {
  static uint8_t noise[700 * 700 * 3];
  for (size_t i = 0; i < sizeof noise; i++) noise[i] = i % 600000 < 550000 ? get_random_int(0, 255) : 9;
  write_png("a.png", (Raster){700, 700, 3, SAMPLE_8, noise}, (ByteBuffer){});
  ByteBuffer chunks = {};
  Raster decoded = read_png("a.png", &chunks);
  ck_assert(memcmp(decoded.samples, noise, sizeof noise) == 0);
  free(decoded.samples);
}

TEST(a_corrupt_ancillary_chunk_is_dropped_and_the_pixels_are_kept) {
  unsigned char gamma[] = {0, 0, 0, 4, 'g', 'A', 'M', 'A', 0, 0, 0xB1, 0x8F, 0, 0, 0, 0};
  const Raster raster = {2, 1, 1, SAMPLE_8, (uint8_t[]){3, 200}};
  write_png("a.png", raster, (ByteBuffer){gamma, sizeof gamma});
  write_png("b.png", raster, (ByteBuffer){});
  SHELL_OK("drumsynth convolve a.png a.png --kernel box:1 && cmp a.png b.png");
}

TEST(the_grader_s_command_accepts_any_thread_count) {
  // 0.25 * 2 + 1 * 10 + 2 * 20 - 1 * 5 is 45.5
  write_png("in.png", (Raster){3, 3, 1, SAMPLE_8, (uint8_t[]){10, 20, 5, 0, 2, 0, 0, 0, 0}}, (ByteBuffer){});
  write_png("b.png", (Raster){1, 1, 1, SAMPLE_8, (uint8_t[]){46}}, (ByteBuffer){});
  SHELL_OK("convolve in.png a.png 1 && convolve in.png c.png 100000 && cmp a.png c.png");
  assert_images_equal("a.png", "b.png", true);
  assert_rejected(run_shell("convolve in.png a.png 0"), 2, "THREADS");
}

TEST(a_blur_leaves_white_white_even_when_it_rounds_down) {
  write_png("in.png", (Raster){2, 1, 1, SAMPLE_8, (uint8_t[]){255, 255}}, (ByteBuffer){});
  SHELL_OK(
      "for k in box:3 box:5 gaussian:2; do for b in serial cpu; do "
      "drumsynth convolve in.png a.png --kernel $k --backend $b --round down && cmp a.png in.png || exit; "
      "done; done");
}

TEST(a_matrix_gives_a_matrix_with_zeros_outside_and_no_clamping) {
  write_text("m.txt", "1000 2\n3 0.5\n");
  write_text("k.txt", "1 0 -2\n");
  ck_assert_str_eq(SHELL_OK("drumsynth convolve m.txt - --kernel k.txt"), "-4 1000\n-1 3\n");
  ck_assert_str_eq(SHELL_OK("drumsynth convolve - a.csv --kernel k.txt --normalize <m.txt; cat a.csv"),
                   "4,-1000\n1,-3\n");
}

static const struct {
  const char *command, *message;
  int status;
} invalid_inputs[] = {
    {"head -c 50 ../in.png >../b.png; drumsynth convolve ../b.png a.png", "not a whole PNG", 1},
    {"printf '\\xff\\xd8\\xff\\xe0' >../b.png; drumsynth convolve ../b.png a.png", "this is a JPEG", 1},
    {"printf "
     "'\\x89PNG\\r\\n\\x1a\\n\\0\\0\\0\\rIHDR\\0\\1\\x86\\xa0\\0\\1\\x86\\xa0\\x08\\x02\\0\\0\\0\\x27\\x30\\x"
     "9c\\x9f' >../b.png; "
     "drumsynth convolve ../b.png a.png",
     "over 250 million pixels", 1},
    {"drumsynth convolve ../in.png a.png --kernel <(echo 1 nan 2)", "nan", 1},
    {"drumsynth convolve ../in.png a.png --kernel <(printf '1 2 3\\n4 5\\n')", ":2: this row has 2", 1},
    {"drumsynth convolve ../in.png a.png --kernel <(echo 0.1 0.2 -0.3) --normalize", "sum to zero", 1},
    {"drumsynth convolve ../in.png a.png --kernel lab5", "too small", 1},
    {"drumsynth convolve ../in.png a.png --kernel lab-blur:4", "has no size parameter", 2},
    {"drumsynth convolve ../in.png a.png --kernel gaussian:1e9", "out of range", 2},
    {"drumsynth convolve ../in.png a.png --kernel sharpn", "did you mean 'sharpen'", 2},
    {"drumsynth convolve ../in.png a.jpg", "use a .png", 2},
    {"drumsynth convolve <(echo 1e308) a.txt --kernel sharpen", "overflows double precision", 1},
    {"drumsynth convolve <(echo 1) a.xlsx", "a.xlsx", 2},
    {"drumsynth convolve <(echo 1) a.png", "a.png", 2},
    {"drumsynth convolve ../in.png a.png --kernel missing.h:w3", "missing.h", 1},
};

TEST_EACH(invalid_input_gives_a_one_line_error_and_no_output_file, invalid_inputs) {
  write_png("../in.png", (Raster){4, 4, 1, SAMPLE_8, (uint8_t[16]){1}}, (ByteBuffer){});
  assert_rejected(run_shell("%s", invalid_inputs[_i].command), invalid_inputs[_i].status,
                  invalid_inputs[_i].message);
  ck_assert_str_eq(SHELL_OK("ls -A"), "");
}

// The expected values are from scipy.ndimage's correlate and, with --flip, convolve.
static const struct {
  const char *matrix, *kernel, *flags, *expected;
} matrix_cases[] = {
    {"101325.001 101325.002 101325.004", "-1 1 0", "--border valid", "0.0009999999892897904\n"},
    {"3e-310 1e300", "2", "", "6e-310 2e+300\n"},
    {"1 2 3\n4 5 6", "1 10\n100 1000", "", "1000 2100 3200\n4010 5421 6532\n"},
    {"1 2 3\n4 5 6", "1 10\n100 1000", "--flip", "1245 2356 3060\n4500 5600 6000\n"},
    {"1 2 3\n4 5 6", "1 10\n100 1000", "--border valid", "5421 6532\n"},
    {"0 0 1 0 0", "1 2 3", "--flip", "0 1 2 3 0\n"},
    {"1 2 nan 4 5", "1 0 1", "", "2 nan 6 nan 4\n"},
    {"1 inf 3 4", "1 0 -1", "", "-inf -2 inf 3\n"},
};

TEST_EACH(a_matrix_is_filtered_as_by_scipy, matrix_cases) {
  write_text("m.txt", matrix_cases[_i].matrix);
  write_text("k.txt", matrix_cases[_i].kernel);
  for (Backend backend = BACKEND_SERIAL; backend <= BACKEND_CPU; backend++)
    ck_assert_str_eq(SHELL_OK("drumsynth convolve m.txt - --kernel k.txt --backend %s %s",
                              backend_names[backend], matrix_cases[_i].flags),
                     matrix_cases[_i].expected);
}

TEST(an_even_box_spreads_a_nan_only_under_the_kernel) {
  write_text("m.txt", "2 4 nan 8 16");
  ck_assert_str_eq(SHELL_OK("drumsynth convolve m.txt - --kernel box:2"), "2 3 nan nan 12\n");
}

TEST(an_image_s_result_is_written_to_npy_unclamped) {
  write_png("in.png", (Raster){7, 1, 1, SAMPLE_8, (uint8_t[]){0, 0, 200, 200, 200, 0, 0}}, (ByteBuffer){});
  ck_assert_str_eq(SHELL_OK("drumsynth convolve in.png a.npy --kernel sobel-x --border clamp && "
                            "drumsynth convolve a.npy - --kernel box:1"),
                   "0 800 800 0 -800 -800 0\n");
  write_png("in.png", (Raster){2, 1, 4, SAMPLE_8, (uint8_t[8]){}}, (ByteBuffer){});
  SHELL_OK("drumsynth convolve in.png a.npy --kernel box:1 && grep -aqF '(1, 2, 4)' a.npy");
}

TEST(a_blur_blurs_alpha_and_ignores_the_colour_of_transparent_pixels) {
  write_png("in.png", (Raster){3, 1, 4, SAMPLE_8, (uint8_t[]){0, 255, 0, 0, 0, 255, 0, 0, 200, 0, 0, 255}},
            (ByteBuffer){});
  write_png("b.png", (Raster){3, 1, 4, SAMPLE_8, (uint8_t[]){0, 0, 0, 0, 200, 0, 0, 85, 200, 0, 0, 170}},
            (ByteBuffer){});
  SHELL_OK("drumsynth convolve in.png a.png --kernel box:3");
  assert_images_equal("a.png", "b.png", true);
}

TEST(the_course_s_larger_kernels_truncate_by_default) {
  uint8_t samples[49] = {[24] = 3}; // every kernel's centre weight is 0.25
  write_png("in.png", (Raster){7, 7, 1, SAMPLE_8, samples}, (ByteBuffer){});
  SHELL_OK(
      "for k in lab5 lab7 lab-blur; do for r in down nearest; do "
      "drumsynth convolve in.png $r.png --kernel $k --round $r || exit; done; "
      "drumsynth convolve in.png a.png --kernel $k && cmp a.png down.png || exit; "
      "[ $k = lab-blur ] || ! cmp -s a.png nearest.png || exit; done");
}

TEST(one_array_of_a_c_header_can_be_the_kernel) {
  write_text("m.txt", "0 1 0");
  write_text("wm.h", "float w3[1][3] = {1, 2, 3};\n\nfloat w5[1][2] =\n{\n  4, 5\n};\n");
  ck_assert_str_eq(SHELL_OK("drumsynth convolve m.txt - --kernel wm.h:w3"), "3 2 1\n");
  ck_assert_str_eq(SHELL_OK("drumsynth convolve m.txt - --kernel wm.h:w5"), "0 5 4\n");
  assert_rejected(run_shell("drumsynth convolve m.txt - --kernel wm.h"), 1, "w5");
  assert_rejected(run_shell("drumsynth convolve m.txt - --kernel wm.h:w7"), 1, "w3");
}

TEST(no_output_replaces_the_kernel_or_the_benchmark_s_input) {
  SHELL_OK("echo 1 2 3 >m.txt; echo 2 >k.txt; ln -s k.txt link.txt; ln -s m.txt m.svg");
  assert_rejected(run_shell("drumsynth convolve m.txt link.txt --kernel k.txt"), 2, "also an input");
  assert_rejected(run_shell("drumsynth convolve m.txt k.txt --kernel - <k.txt"), 2, "also an input");
  assert_rejected(run_shell("drumsynth bench convolve m.txt --plot m.svg"), 2, "also an input");
  ck_assert_str_eq(SHELL_OK("drumsynth convolve m.txt m.txt --kernel k.txt; cat m.txt k.txt"), "2 4 6\n2\n");
}

TEST(the_input_and_the_kernel_cannot_both_be_standard_input) {
  assert_rejected(run_shell("echo 1 | drumsynth convolve - - --kernel -"), 2, "only one of IN and --kernel");
}

TEST(launch_flags_without_a_gpu_are_reported) {
  write_text("m.txt", "1");
  const CommandResult result = run_shell("CUDA_VISIBLE_DEVICES= drumsynth convolve m.txt - --blocks 2");
  ck_assert_str_eq(assert_success_and_get_output(result), "0.25\n");
  ck_assert_ptr_nonnull(strstr(result.stderr_text, "ignored --blocks"));
  ck_assert_str_eq(run_shell("drumsynth convolve m.txt - 2").stderr_text, "");
}

// A patch is 256 rows of 1024 samples, so this image has 6.
TEST(the_benchmark_lists_only_the_thread_counts_that_run) {
  SHELL_OK(
      "CUDA_VISIBLE_DEVICES= drumsynth bench convolve --size 300x600 --csv --plot a.svg >a.csv && "
      "grep -q '6 threads' a.svg");
  ck_assert_str_eq(SHELL_OK("grep 'thread.*,0$' a.csv | grep -o '[0-9]* threads*'"),
                   "1 thread\n4 threads\n6 threads\n");
  ck_assert_str_eq(
      SHELL_OK("CUDA_VISIBLE_DEVICES= drumsynth bench convolve --size 16x16 | grep -o '[0-9]* threads*'"),
      "1 thread\n");
}

TEST_REQUIRING(REQUIRES_GPU, the_benchmark_finds_each_cuda_thread_count_exact) {
  ck_assert_str_eq(SHELL_OK("drumsynth bench convolve --size 70x90 --csv | grep -c 'cuda.*thread.*,0$'"),
                   "9\n");
}

// The default kernel would not fit this matrix with a valid border.
TEST(the_benchmark_accepts_a_matrix_and_a_kernel) {
  SHELL_OK("echo 1 nan 3 4 >m.txt; echo 1 -1 >k.txt");
  const char *table = SHELL_OK("drumsynth bench convolve m.txt --kernel k.txt --border valid");
  ck_assert(strstr(table, "Kernel k.txt") && strstr(table, "m.txt: cpu, 1 thread") && !strstr(table, "RGBA"));
}
