// Halo exchange between resident tiles. A patch's owner writes it to a buffer in global memory, and the
// threads that hold it as halo poll that buffer.
//
// The ready flag is embedded in the data, which saves a fence and a second L2 access. Every 8 bytes, the
// largest atomic load, carry a 1-bit stamp in the least significant bit of a float, where it is no worse than
// a rounding error. Exchanges alternate between two slots, and a slot's stamp flips at each use, so no reset
// is needed. A tile cannot overwrite unread data, because it cannot get two exchanges ahead of a neighbour
// whose data it needs.
#pragma once

#include "fem/lab/patch.cuh"

template <int ROWS>
class HaloExchange {
 public:
  enum TimeLevel { U1, U2 };

  // `patch_index` is the row-major index of this thread's patch in the plane. `memory` must start zeroed.
  __device__ HaloExchange(float *memory, int patch_index)
      : slot_((float4 *)memory + patch_index / INTERLEAVED_PATCH_COUNT * 2 * SLOT_SIZE +
              patch_index % INTERLEAVED_PATCH_COUNT) {}

  // Selects the slot and stamp of the next exchange.
  __device__ void advance_slot() {
    slot_ += other_slot_offset_;
    stamp_ ^= other_slot_offset_ < 0;
    other_slot_offset_ = -other_slot_offset_;
  }

  // Also stamps `cells` in place, so that the owner's and the receivers' copies are identical.
  __device__ void send_cells(TimeLevel time_level, Patch<ROWS> &cells) const {
    FOR_UNROLLED(i, ROWS) {
      float *row = cells.values[i];
      row[0] = apply_stamp(row[0]);
      row[2] = apply_stamp(row[2]);
      asm volatile(
          "{ .reg .b64 low, high; mov.b64 low, {%1, %2}; mov.b64 high, {%3, %4};"
          "  st.relaxed.gpu.global.v2.b64 [%0], {low, high}; }" ::"l"(get_row_address(time_level, i)),
          "f"(row[0]), "f"(row[1]), "f"(row[2]), "f"(row[3])
          : "memory");
    }
  }

  // Overwrites `cells` with the slot's current contents, which may be stale.
  __device__ void load_cells(TimeLevel time_level, Patch<ROWS> &cells) const {
    FOR_UNROLLED(i, ROWS) {
      float *row = cells.values[i];
      asm volatile(
          "{ .reg .b64 low, high; ld.relaxed.gpu.global.v2.b64 {low, high}, [%4];"
          "  mov.b64 {%0, %1}, low; mov.b64 {%2, %3}, high; }"
          : "=f"(row[0]), "=f"(row[1]), "=f"(row[2]), "=f"(row[3])
          : "l"(get_row_address(time_level, i))
          : "memory");
    }
  }

  __device__ bool is_stale(const Patch<ROWS> &cells) const {
    unsigned mismatch = 0;
    FOR_UNROLLED(i, ROWS)
    mismatch |=
        (__float_as_uint(cells.values[i][0]) ^ stamp_) | (__float_as_uint(cells.values[i][2]) ^ stamp_);
    asm("" : "+r"(mismatch)); // stops the compiler from testing each cell's bit separately
    return mismatch & 1;
  }

  // Every thread of the warp must call this; those with `is_receiver` load `u1` and `u2`. Returns false if
  // the data is still stale after `max_poll_count` polls.
  [[nodiscard]] __device__ bool receive_halo(bool is_receiver, Patch<ROWS> &u1, Patch<ROWS> &u2,
                                             int max_poll_count) const {
    bool is_u2_pending = true;
#pragma unroll 1
    do {
      if (is_receiver && is_u2_pending) load_cells(U2, u2);
      if (is_receiver) load_cells(U1, u1);
      is_u2_pending = __any_sync(~0U, is_receiver && is_stale(u2));
      if (!is_u2_pending && !__any_sync(~0U, is_receiver && is_stale(u1))) return true;
    } while (--max_poll_count > 0);
    return false;
  }

 private:
  __device__ float4 *get_row_address(TimeLevel time_level, int row) const {
    return slot_ + (time_level * ROWS + row) * INTERLEAVED_PATCH_COUNT;
  }
  __device__ float apply_stamp(float cell) const {
    return __uint_as_float((__float_as_uint(cell) & ~1U) | stamp_);
  }

  static constexpr int SLOT_SIZE = 2 * ROWS * INTERLEAVED_PATCH_COUNT;
  float4 *slot_;
  int other_slot_offset_ = SLOT_SIZE;
  unsigned stamp_ = 1;
};
