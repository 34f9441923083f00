// The lab membrane through the command line.
#define SUITE "cli_lab"
#include <stdlib.h>
#include <sys/resource.h>

#include "support/lab_oracle.h"
#include "support/shell.h"

static void assert_output_matches_course(const char *flags) {
  SHELL_OK("drumsynth hit %s --grid 4 --steps 3 --print-grid | diff - %s", flags,
           get_reference_path("lab/drum_4x4_figure2.txt"));
  SHELL_OK("drumsynth hit %s --steps 12 --print | diff - %s", flags,
           get_reference_path("lab/drum_512_figure3.txt"));
  SHELL_OK(
      "drumsynth hit %s --steps 2000 --print | paste - %s | "
      "awk '$1 == $3 && ($2 - $4) ^ 2 <= 2.001e-6 ^ 2 { good++ } END { exit good != 2000 }'",
      flags, get_reference_path("lab/drum_512_output_2000.txt"));
}

TEST_REQUIRING(REQUIRES_REFERENCE_DATA, cpu_output_matches_the_course_reference) {
  assert_output_matches_course("--backend serial");
  assert_output_matches_course("--backend cpu");
  setenv("DRUMSYNTH_CPU", "baseline", 1);
  assert_output_matches_course("--backend cpu");
}

TEST_REQUIRING(REQUIRES_REFERENCE_DATA | REQUIRES_GPU, gpu_output_matches_the_course_reference) {
  assert_output_matches_course("--backend cuda");
  assert_output_matches_course("--backend cuda --threads 1024 --blocks 16 --split tiles");
}

// Derived analytically, with a = rho / (1 + eta) and b = (1 - eta) / (1 + eta): on 4 x 4 the struck node is 2
// a a - b after two steps, and on a large grid 4 a a - b.
TEST(the_grader_commands_print_the_centre_after_each_step) {
  ck_assert_str_eq(SHELL_OK("grid_4_4 3"), "(2,2): 0.000000\n(2,2): -0.499800\n(2,2): 0.000000\n");
  ck_assert_str_eq(SHELL_OK("grid_512_512 2"), "(256,256): 0.000000\n(256,256): 0.000000\n");
  ck_assert_str_eq(SHELL_OK("grid_512_512 300 | cut -d ' ' -f 2 | sort -g | tail -n 1"), "0.249800\n");
  ck_assert_str_eq(SHELL_OK("grid_512_512 300 | grep -e -0.000000 | wc -l"), "0\n");
  assert_rejected(run_shell("grid_4_4"), 2, "STEPS");
  assert_rejected(run_shell("grid_4_4 many"), 2, "not a number");
}

TEST(the_grid_is_printed_one_row_per_line_with_a_blank_line_between_steps) {
  ck_assert_str_eq(
      SHELL_OK("drumsynth hit --grid 3 --steps 2 --print-grid --set lab.eta=0 --set lab.gain=0.5 "
               "--set lab.rho=0.25"),
      "(0,0): 0.250000 (0,1): 0.500000 (0,2): 0.250000\n"
      "(1,0): 0.500000 (1,1): 1.000000 (1,2): 0.500000\n"
      "(2,0): 0.250000 (2,1): 0.500000 (2,2): 0.250000\n\n"
      "(0,0): 0.125000 (0,1): 0.250000 (0,2): 0.125000\n"
      "(1,0): 0.250000 (1,1): 0.500000 (1,2): 0.250000\n"
      "(2,0): 0.125000 (2,1): 0.250000 (2,2): 0.125000\n");
}

TEST(the_output_file_contains_the_displacement_of_the_configured_membrane) {
  write_text("mine.ini", "[lab]\ngrid = 21\nrho = 0.4\nhit = 3, 1\neta = 0.5\n");
  SHELL_OK(
      "drumsynth hit mine.ini --set lab.eta=1e-4 --set lab.pickup=9,20 --seconds 0.5 --rate 48000 -o a.wav");
  SF_INFO info;
  float *samples = read_sound("a.wav", &info);
  ck_assert(info.frames == 24000 && info.samplerate == 48000 && info.channels == 1);
  ck_assert_int_eq(info.format, SF_FORMAT_WAV | SF_FORMAT_PCM_24);
  LabOracleResult expected = run_lab_oracle(&(LabMembrane){21, 0.4, 1e-4, 0.75, {3, 1}, {9, 20}}, 24000);
  ck_assert_double_le(compute_relative_rms_error(samples, expected.samples, 24000), 2e-4);
  lab_oracle_result_free(expected);
  free(samples);
}

TEST(attenuation_of_the_output_file_is_reported) {
  assert_rejected(run_shell("drumsynth hit --grid 4 --set lab.gain=1 --set lab.hit=0,1 --steps 100 -o a.wav"),
                  0, "turned down");
}

static const char *const invalid_inputs[][2] = {
    {"--grid 0", "--grid: 0 is out of range; use 3 to 16384"},
    {"--grid 16385", "out of range"},
    {"--grid 5.5", "whole number"},
    {"--grid big", "not a number"},
    {"--steps -1", "out of range"},
    {"--steps 44,100", "ambiguous"},
    {"--steps 44.100", "whole number"},
    {"--steps 99999999999999999999", "out of range"},
    {"--steps 2000000000", "WAV file holds at most"},
    {"--seconds nan", "not a number"},
    {"--seconds 1 --steps 1", "not both"},
    {"--set lab.rho=0.51", "lab.rho: 0.51 is out of range"},
    {"--set lab.gain=1.01", "lab.gain: 1.01 is out of range"},
    {"--set lab.eta=0", "give --steps"},
    {"--grid 8 --set lab.hit=8,0", "off the grid"},
    {"--set lab.pickup=1", "two numbers"},
    {"--set lab.roh=0.1", "did you mean 'lab.rho'"},
    {"--set lab.rho", "section.key=value"},
    {"labb", "did you mean 'lab'"},
    {"--backend gpu", "unknown back end"},
    {"--threads 1025", "out of range"},
    {"--split tile", "did you mean 'tiles'"},
    {"--bits 8", "16, 24 or float"},
    {"--nonsense", "--nonsense"},
};

TEST_EACH(invalid_arguments_give_a_one_line_error_and_no_file, invalid_inputs) {
  assert_rejected(run_shell("drumsynth hit -o a.wav %s", invalid_inputs[_i][0]), 2, invalid_inputs[_i][1]);
  ck_assert_str_eq(SHELL_OK("ls -A"), "");
}

TEST(a_misspelt_command_suggests_the_closest_match) {
  assert_rejected(run_shell("drumsynth hti"), 2, "did you mean 'hit'");
}

TEST(cuda_with_no_gpu_is_an_error_and_auto_is_not) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  assert_rejected(run_shell("drumsynth hit --backend cuda -o a.wav"), 1, "no GPU");
  assert_rejected(run_shell("drumsynth hit --blocks 16 --steps 1 -o a.wav"), 0,
                  "no GPU is available, so the CPU ran the job and ignored --blocks\n");
}

TEST(the_grader_programs_do_not_report_their_own_launch_flags) {
  ck_assert_str_eq(SHELL_OK("export CUDA_VISIBLE_DEVICES=; echo 1 >m.txt; "
                            "{ grid_4_4 1 && grid_512_512 1 && convolve m.txt - 2048; } 2>&1"),
                   "(2,2): 0.000000\n(256,256): 0.000000\n0.25\n");
}

TEST(threads_are_reported_as_ignored_only_when_they_are_a_block_size) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  assert_rejected(run_shell("drumsynth hit --grid 4 --threads 16 --steps 1 -o a.wav"), 0,
                  "ignored --threads\n");
  ck_assert_str_eq(run_shell("drumsynth hit --threads 2 --steps 1 -o a.wav").stderr_text, "");
}

TEST_REQUIRING(REQUIRES_GPU, auto_starts_cuda_only_when_it_is_faster_or_launch_flags_are_given) {
  assert_rejected(run_shell("drumsynth hit --steps 100 -v -o a.wav"), 0, "cpu, ");
  assert_rejected(run_shell("drumsynth hit --grid 4096 --steps 44100 -v -o a.wav"), 0, "cuda, tuned");
  assert_rejected(run_shell("drumsynth hit --grid 4 --threads 16 --steps 3 -v -o a.wav"), 0, "cuda, 1 x 16");
}

TEST_REQUIRING(REQUIRES_PLAIN_BUILD, out_of_memory_gives_a_one_line_error) {
  assert_rejected(run_shell("ulimit -v 500000; drumsynth hit --backend cpu --grid 16384 -o a.wav"), 1,
                  "memory");
  ck_assert_str_eq(SHELL_OK("ls -A"), "");
}

TEST_REQUIRING(REQUIRES_PLAIN_BUILD, peak_memory_is_two_grids_regardless_of_the_step_count) {
  struct rusage usage;
  SHELL_OK("drumsynth hit --backend cpu --grid 4 --steps 20000000 --bits 16 -o a.wav");
  getrusage(RUSAGE_CHILDREN, &usage);
  ck_assert_int_lt(usage.ru_maxrss, 32 * 1024);
  SHELL_OK("drumsynth hit --backend cpu --grid 4096 --steps 20 -o a.wav");
  getrusage(RUSAGE_CHILDREN, &usage);
  ck_assert_int_lt(usage.ru_maxrss, (2 * 64 + 32) * 1024);
}

TEST(the_benchmark_writes_a_table_and_a_plot) {
  const char *csv = SHELL_OK("drumsynth bench membrane --grid 40 --steps 500 --csv --plot a.svg | tee a.csv");
  ck_assert_ptr_nonnull(strstr(csv, "speed-up,error\n\"serial\","));
  SHELL_OK(
      "awk -F , '/^\"cpu/ && $NF > 0 && $NF < 2e-4 && $(NF - 1) > 0 { good++ } END { exit !good }' a.csv");
  SHELL_OK("grep -q '>serial<' a.svg && tail -n 1 a.svg | grep -q '</svg>'");
}

TEST(info_lists_presets_and_back_ends) {
  const char *info = SHELL_OK("DRUMSYNTH_CPU=baseline drumsynth info");
  ck_assert(strstr(info, "  lab ") && strstr(info, "baseline") && strstr(info, "  cuda "));
  assert_rejected(run_shell("DRUMSYNTH_CPU=avx9 drumsynth info"), 1, "DRUMSYNTH_CPU");
}
