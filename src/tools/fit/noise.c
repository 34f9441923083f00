// The tail of each band is fitted with an exponential plus a constant. Hiss may mask the treble long before
// the note has decayed, so the sum of the bands may never become stationary.
#include "tools/fit/noise.h"

#include <math.h>

#include "tools/fit/envelope.h"

// A band's tail starts at this multiple of its final energy, or else at its peak.
constexpr double TAIL_ENERGY_RATIO = 200;
constexpr double MAX_DECAY_RATE = 3.0; // of the energy's logarithm per hop: 1300 dB/s

constexpr double PRIOR_WEIGHT = 3;      // 1 / (2 variance) of the logarithm of a band's decay rate
constexpr double TAIL_RATE_RATIO = 0.7; // a real drum's decay rate after a cut, over that before it
constexpr int SHORT_STROKE_HOPS = 50;   // below this, a narrow band's decay rate cannot be measured
constexpr int MIN_NOISE_HOPS = 25;      // a band must be stationary this long to count as noise

constexpr int FADE_OUT_HOPS = 3;
constexpr int SPAN_HOPS = 4;
constexpr int ATTACK_HOPS = 15;
constexpr int ITERATION_COUNT = 16;

Noise measure_noise_energy(Clip clip, BandEnergies *scratch) {
  Noise noise = {};
  const int hop_count = (int)(clip.frame_count / HOP_FRAMES);
  const int settling_hops = hop_count / 3; // skips the filters' transient response
  measure_band_energies(scratch, clip, 0, hop_count);
  for (int band = 0; hop_count > 0 && band < BAND_COUNT; band++)
    noise.energy[band] =
        sum_band_energy(scratch, band, settling_hops, hop_count) / (hop_count - settling_hops);
  return noise;
}

// Models the energy of `band` in hop `start_hop + t` as level * exp(-decay_rate * t) + noise.
typedef struct TailModel {
  int band, start_hop, end_hop;
  double level, decay_rate, noise;
  double cost;
} TailModel;

typedef struct NoiseRange {
  double min, max;
} NoiseRange;

static double compute_modelled_tail_energy(TailModel tail, int hop) {
  return tail.level * exp(-tail.decay_rate * (hop - tail.start_hop));
}

// Refines the level, and the noise within its range, by multiplicative updates. The cost is the Itakura-Saito
// divergence, which suits energies whose standard deviation is proportional to their mean.
static TailModel estimate_tail_and_noise_energy(const BandEnergies *bands, TailModel tail, NoiseRange noise) {
  const double decay_factor = exp(-tail.decay_rate);
  for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
    double level_numerator = 0, level_denominator = 0, noise_numerator = 0, noise_denominator = 0;
    double envelope = 1;
    tail.cost = 0;
    for (int hop = tail.start_hop; hop < tail.end_hop; hop++, envelope *= decay_factor) {
      const double expected = tail.level * envelope + tail.noise + 1e-30;
      const double ratio = bands->energy[hop][tail.band] / expected;
      level_numerator += envelope * ratio / expected;
      level_denominator += envelope / expected;
      noise_numerator += ratio / expected;
      noise_denominator += 1 / expected;
      if (iteration == ITERATION_COUNT - 1) tail.cost += ratio - log(ratio + 1e-30) - 1;
    }
    tail.level *= level_numerator / level_denominator;
    tail.noise = fmin(noise.max, fmax(noise.min, tail.noise * noise_numerator / noise_denominator));
  }
  return tail;
}

// Bounds and a prior for every band, derived from the unfiltered stroke.
typedef struct TailConstraints {
  double min_decay_rate, max_noise;
  double expected_decay_rate, prior_weight; // the weight is 0 unless the stroke is short
} TailConstraints;

// Finds the most probable decay rate. A narrow band has only one independent value in several hops, so in a
// short tail the log-normal prior around `constraints.expected_decay_rate` dominates.
static TailModel fit_tail_decay_rate(const BandEnergies *bands, TailModel start, NoiseRange noise,
                                     TailConstraints constraints) {
  const double bandwidth_hz = get_band_centre_hz(start.band + 0.5) - get_band_centre_hz(start.band - 0.5);
  const double values_per_hop = fmin(1, bandwidth_hz * HOP_FRAMES / FIT_RATE_HZ);
  TailModel best = start;
  best.cost = INFINITY;
  start.noise = noise.max;
  for (; start.decay_rate < MAX_DECAY_RATE; start.decay_rate *= 1.1) {
    TailModel tail = estimate_tail_and_noise_energy(bands, start, noise);
    // The variance is estimated too, so that a clean exponential outweighs the prior.
    const int hop_count = tail.end_hop - tail.start_hop;
    const double value_count = values_per_hop * hop_count;
    tail.cost = value_count / 2 * log(tail.cost / hop_count + 1e-4) +
                constraints.prior_weight * pow(log(tail.decay_rate / constraints.expected_decay_rate), 2);
    if (tail.cost < best.cost) best = tail;
  }
  return best;
}

static TailModel fit_band_tail(const BandEnergies *bands, int band, TailConstraints constraints,
                               double known_noise) {
  const int end_hop = bands->hop_count - FADE_OUT_HOPS;
  const int final_hop_count = DIVIDE_ROUND_UP(end_hop, 5);
  const double final_energy =
      sum_band_energy(bands, band, end_hop - final_hop_count, end_hop) / final_hop_count;
  int start_hop = 0;
  for (int hop = 0; hop < end_hop - final_hop_count; hop++) {
    const double energy = bands->energy[hop][band];
    if (energy > TAIL_ENERGY_RATIO * final_energy ||
        (hop < ATTACK_HOPS && energy > bands->energy[start_hop][band]))
      start_hop = hop;
  }
  const TailModel start = {
      band, start_hop, end_hop, bands->energy[start_hop][band], constraints.min_decay_rate, 0, 0};
  const TailModel tail = fit_tail_decay_rate(
      bands, start, (NoiseRange){known_noise, fmax(known_noise, 1.5 * final_energy)}, constraints);
  const bool is_short = bands->hop_count < SHORT_STROKE_HOPS;
  // A decay that only slows is not noise: noise must be measured on its own, before or after the stroke.
  const int noise_hop = end_hop - MAX(MIN_NOISE_HOPS, final_hop_count);
  if (compute_modelled_tail_energy(tail, noise_hop) < tail.noise / 2 && tail.noise < constraints.max_noise)
    return tail;
  // A decay slows as the fast partials vanish, so only the latest part predicts the rest.
  TailModel late = start;
  if (is_short && known_noise < final_energy / 10) late.start_hop = MAX(start_hop, end_hop / 2);
  late.level = bands->energy[late.start_hop][band];
  return fit_tail_decay_rate(bands, late, (NoiseRange){known_noise, known_noise}, constraints);
}

// No band decays at less than 1/6 of the stroke's mean rate. Energy within 15 dB of the initial energy is a
// note that has not decayed yet, and not noise.
static TailConstraints compute_tail_constraints(Clip stroke, int hop_count) {
  const int end_hop = hop_count - FADE_OUT_HOPS;
  const int final_hop_count = MAX(2, DIVIDE_ROUND_UP(end_hop, 10));
  const double initial_energy = envelope_get_energy(stroke, 0, SPAN_HOPS) + 1e-30;
  const double final_energy = envelope_get_energy(stroke, end_hop - final_hop_count, end_hop) + 1e-30;
  int decayed_hop = end_hop - final_hop_count;
  while (decayed_hop > 0 &&
         envelope_get_energy(stroke, decayed_hop, decayed_hop + SPAN_HOPS) < 2 * final_energy)
    decayed_hop--;
  const double mean_rate = fmax(1, log(initial_energy / final_energy)) / (decayed_hop + SPAN_HOPS);
  const int span_hops = MAX(3, end_hop / 4);
  const double earlier_energy =
      envelope_get_energy(stroke, end_hop - 2 * span_hops, end_hop - span_hops) + 1e-30;
  const double late_rate =
      log(earlier_energy / (envelope_get_energy(stroke, end_hop - span_hops, end_hop) + 1e-30)) / span_hops;
  const double expected = TAIL_RATE_RATIO * fmax(mean_rate / 3, fmin(late_rate, mean_rate));
  return (TailConstraints){mean_rate / 6, initial_energy / 30, expected,
                           hop_count < SHORT_STROKE_HOPS ? PRIOR_WEIGHT : 0};
}

void remove_noise_from_bands(BandEnergies *bands, Noise *noise, Clip stroke) {
  const TailConstraints constraints = compute_tail_constraints(stroke, bands->hop_count);
  for (int band = 0; band < BAND_COUNT; band++) {
    const TailModel tail = fit_band_tail(bands, band, constraints, noise->energy[band]);
    noise->energy[band] = tail.noise;
    for (int hop = 0; hop < MAX_HOPS; hop++) {
      double *energy = &bands->energy[hop][band];
      const bool is_measurable = hop < tail.start_hop || (hop < tail.end_hop && compute_modelled_tail_energy(
                                                                                    tail, hop) >= tail.noise);
      *energy = is_measurable ? fmax(0, *energy - tail.noise) : compute_modelled_tail_energy(tail, hop);
    }
  }
  bands->hop_count = MAX_HOPS;
}
