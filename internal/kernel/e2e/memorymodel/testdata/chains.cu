// Happens-before through several threads, locations, locks and barriers.

#include "scenario.cuh"

__device__ void lock(int &word) { grab(word); __threadfence(); }
__device__ void unlock(int &word) { __threadfence(); drop(word); }

// Returns whether the block is the last to come here.
__device__ bool take_ticket(int &counter) {
  __shared__ bool last;
  if (threadIdx.x == 0)
    last = atomicAdd(&counter, 1) == gridDim.x - 1;
  __syncthreads();
  return last;
}

__device__ void sync_grid(int &counter, int times) {
  __syncthreads();
  if (threadIdx.x == 0) {
    __atomic_fetch_add(&counter, 1, __ATOMIC_RELEASE);
    while (__atomic_load_n(&counter, __ATOMIC_ACQUIRE) < times * gridDim.x);
  }
  __syncthreads();
}

__device__ void add_up(const int *data, int *out) {
  out[threadIdx.x] = data[threadIdx.x] + data[B + threadIdx.x] + data[C + threadIdx.x];
}

KERNEL(chains) {
  // What a pattern covers.
  SCENARIO(write_after_release, race) {
    ON(A) { release(*flag); *data = 1; }
    ON(B) { acquire(*flag); *out = *data; }
  }
  SCENARIO(write_between_fence_and_flag, race) {
    ON(A) { __threadfence(); *data = 1; set(*flag); }
    ON(B) { acquire(*flag); *out = *data; }
  }
  SCENARIO(read_between_flag_and_fence, race) {
    ON(A) { *data = 1; release(*flag); }
    ON(B) { wait(*flag); *out = *data; __threadfence(); }
  }
  SCENARIO(read_then_write, silent) {
    ON(A) { *out = *data; release(*flag); }
    ON(B) { acquire(*flag); *data = 1; }
  }
  SCENARIO(read_then_write_without_acquire, race) {
    ON(A) { *out = *data; release(*flag); }
    ON(B) { wait(*flag); *data = 1; }
  }
  SCENARIO(another_thread_releases, race) {
    ON(A) { *data = 1; set(flag[0]); }
    ON(NEXT_LANE) { wait(flag[0]); release(flag[1]); }
    ON(B) { acquire(flag[1]); *out = *data; }
  }
  SCENARIO(another_thread_acquires, race) {
    ON(A) { *data = 1; release(flag[0]); }
    ON(B) { acquire(flag[0]); set(flag[1]); }
    ON(B + 1) { wait(flag[1]); *out = *data; }
  }

  // A fence is for all later flags, and an ordered atomic only for its own.
  SCENARIO(fence_then_second_flag, silent) {
    ON(A) { *data = 1; __threadfence(); set(flag[0]); set(flag[1]); }
    ON(B) { acquire(flag[1]); *out = *data; }
  }
  SCENARIO(release_then_second_flag, race) {
    ON(A) { *data = 1; release(flag[0]); set(flag[1]); }
    ON(B) { acquire(flag[1]); *out = *data; }
  }
  SCENARIO(second_flag_then_fence, silent) {
    ON(A) { *data = 1; release(flag[0]); }
    ON(B) { wait(flag[0]); wait(flag[1], 0); __threadfence(); *out = *data; }
  }
  SCENARIO(acquire_of_second_flag, race) {
    ON(A) { *data = 1; release(flag[0]); }
    ON(B) { wait(flag[0]); acquire(flag[1], 0); *out = *data; }
  }
  SCENARIO(reduction_then_fence, race) {
    ON(A) { *data = 1; release(flag[0]); set(flag[1]); }
    ON(B) { wait(flag[1]); atomicAdd(&flag[0], 1); __threadfence(); *out = *data; }
  }

  // Chains.
  SCENARIO(chain_of_two, silent) {
    ON(A) { *data = 1; release(flag[0]); }
    ON(B) { acquire(flag[0]); release(flag[1]); }
    ON(C) { acquire(flag[1]); *out = *data; }
  }
  SCENARIO(chain_without_middle_acquire, race) {
    ON(A) { *data = 1; release(flag[0]); }
    ON(B) { wait(flag[0]); release(flag[1]); }
    ON(C) { acquire(flag[1]); *out = *data; }
  }
  SCENARIO(chain_without_middle_release, race) {
    ON(A) { *data = 1; release(flag[0]); }
    ON(B) { acquire(flag[0]); set(flag[1]); }
    ON(C) { acquire(flag[1]); *out = *data; }
  }
  SCENARIO(chain_of_three_scopes, silent) {
    ON(A) { *data = 1; __threadfence_block(); set(flag[0]); }
    ON(NEXT_WARP) { wait(flag[0]); __threadfence(); set(flag[1]); }
    ON(B) { wait(flag[1]); __threadfence(); set(flag[2]); }
    ON(B + NEXT_WARP) { wait(flag[2]); __threadfence_block(); *out = *data; }
  }
  SCENARIO(chain_too_narrow_to_leave, race) {
    ON(A) { *data = 1; __threadfence_block(); set(flag[0]); }
    ON(NEXT_WARP) { wait(flag[0]); __threadfence_block(); set(flag[1]); }
    ON(B) { wait(flag[1]); __threadfence(); *out = *data; }
  }
  SCENARIO(chain_too_narrow_to_enter, race) {
    ON(A) { *data = 1; __threadfence(); set(flag[0]); }
    ON(B) { wait(flag[0]); __threadfence_block(); set(flag[1]); }
    ON(B + NEXT_WARP) { wait(flag[1]); __threadfence(); *out = *data; }
  }
  SCENARIO(chain_through_every_thread, silent) {
    if (ME > 0) acquire(flag[ME - 1]);
    data[ME] = data[0] + data[ME / 2] + 1;
    release(flag[ME]);
  }

  // Release sequences.
  SCENARIO(sequence_through_update, silent) {
    ON(A) { *data = 1; release(*flag); }
    ON(B) { wait(*flag); atomicAdd(flag, 1); }
    ON(C) { while (get(*flag) != 2); __threadfence(); *out = *data; }
  }
  SCENARIO(sequence_ended_by_store, race) {
    ON(A) { *data = 1; release(flag[0]); }
    ON(B) { wait(flag[0]); set(flag[0], 2); set(flag[1]); }
    ON(C) { wait(flag[1]); acquire(flag[0], 2); *out = *data; }
  }
  SCENARIO(sequence_through_own_store, silent) {
    ON(A) { *data = 1; release(flag[0]); set(flag[0], 2); set(flag[1]); }
    ON(B) { wait(flag[1]); acquire(flag[0], 2); *out = *data; }
  }
  SCENARIO(relaxed_read_then_acquire_of_later_store, silent) {
    ON(A) { *data = 1; release(flag[0]); }
    ON(B) { wait(flag[0]); atomicAdd(&flag[1], 1); acquire(flag[0], 2); *out = *data; }
    ON(C) { wait(flag[1]); set(flag[0], 2); }
  }
  SCENARIO(block_release_through_foreign_update, silent) {
    ON(A) { *data = 1; __threadfence_block(); set(flag[0]); }
    ON(B) { wait(flag[0]); atomicAdd(&flag[0], 1); set(flag[1]); }
    ON(NEXT_WARP) { wait(flag[1]); wait(flag[0], 2); __threadfence_block(); *out = *data; }
  }
  SCENARIO(failed_swap_releases_nothing, race) {
    int expected = 5;
    ON(A) { *data = 1; __atomic_compare_exchange_n(flag, &expected, 6, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); set(flag[1]); }
    ON(B) { wait(flag[1]); acquire(flag[0], 0); *out = *data; }
  }
  SCENARIO(flags_in_one_word, silent) {
    char *bytes = (char *)flag;
    ON(A) { *data = 1; __atomic_store_n(&bytes[0], 1, __ATOMIC_RELEASE); set(flag[1]); }
    ON(B) { wait(flag[1]); __atomic_store_n(&bytes[1], 1, __ATOMIC_RELAXED); set(flag[2]); }
    ON(C) { wait(flag[2]); __atomic_load_n(&bytes[0], __ATOMIC_ACQUIRE); *out = *data; }
  }

  // Locks.
  SCENARIO(one_lock, silent) { lock(*flag); ++*data; unlock(*flag); }
  SCENARIO(lock_for_each_bin, silent) { lock(flag[ME % 5]); ++data[ME % 5]; unlock(flag[ME % 5]); }
  SCENARIO(wrong_lock, race) { lock(flag[ME % 2]); ++*data; unlock(flag[ME % 2]); }
  SCENARIO(lock_without_fence, race) { grab(*flag); ++*data; unlock(*flag); }
  SCENARIO(unlock_without_fence, race) { lock(*flag); ++*data; drop(*flag); }
  SCENARIO(lock_with_block_fences, race) {
    grab(*flag); __threadfence_block(); ++*data; __threadfence_block(); drop(*flag);
  }
  SCENARIO(shared_lock_guards_global_data, race) {
    __shared__ int word;
    if (threadIdx.x == 0) set(word, 0);
    __syncthreads();
    lock(word); ++*data; unlock(word);
  }
  SCENARIO(shared_lock_guards_own_data, silent) {
    __shared__ int word;
    if (threadIdx.x == 0) word = 0;
    __syncthreads();
    lock(word); ++data[blockIdx.x]; unlock(word);
  }
  SCENARIO(one_thread_locks_for_its_block, silent) {
    if (threadIdx.x == 0) lock(*flag);
    __syncthreads();
    ++data[threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) unlock(*flag);
  }

  // Barriers and warp operations in chains.
  SCENARIO(barrier_then_fence_then_ticket, silent) {
    data[ME] = 1;
    __syncthreads();
    if (threadIdx.x == 0) __threadfence();
    if (take_ticket(*flag)) { __threadfence(); add_up(data, out); }
  }
  SCENARIO(fences_then_barrier_then_ticket, silent) {
    data[ME] = 1;
    if (threadIdx.x != 0) __threadfence(); else __threadfence_system();
    __syncthreads();
    if (take_ticket(*flag)) { __threadfence(); add_up(data, out); }
  }
  SCENARIO(one_writer_lacks_its_fence, race) {
    data[ME] = 1;
    if (threadIdx.x != 40) __threadfence();
    __syncthreads();
    if (take_ticket(*flag)) { __threadfence(); add_up(data, out); }
  }
  SCENARIO(fences_before_the_writes, race) {
    __threadfence();
    data[ME] = 1;
    __syncthreads();
    if (take_ticket(*flag)) { __threadfence(); add_up(data, out); }
  }
  SCENARIO(ticket_before_the_barrier, race) {
    data[ME] = 1;
    __threadfence();
    if (take_ticket(*flag)) { __threadfence(); add_up(data, out); }
  }
  SCENARIO(no_fence_after_the_ticket, race) {
    data[ME] = 1;
    __threadfence();
    __syncthreads();
    if (take_ticket(*flag)) add_up(data, out);
  }
  SCENARIO(sum_by_atomics_needs_fences_too, race) {
    atomicAdd(data, 1);
    __syncthreads();
    if (take_ticket(*flag) && threadIdx.x == 0) *out = *data;
  }
  SCENARIO(exited_thread_passes_on_what_it_acquired, silent) {
    ON(A) { *data = 1; release(*flag); }
    ON(B) { acquire(*flag); return; }
    __syncthreads();
    ON(B + NEXT_WARP) *out = *data;
  }
  SCENARIO(grid_barriers, silent) {
    for (int round = 0; round < 3; round++) {
      data[ME] = round;
      sync_grid(*flag, 2 * round + 1);
      out[ME] = data[(ME + B) % THREADS];
      sync_grid(*flag, 2 * round + 2);
    }
  }
  RARE(too_few_grid_barriers, race) {
    for (int round = 1; round <= 3; round++) {
      data[ME] = round;
      sync_grid(*flag, round);
      out[ME] = data[(ME + B) % THREADS];
    }
  }
  SCENARIO(warp_barriers_at_both_ends, silent) {
    ON(NEXT_LANE) *data = 1;
    ON(B) acquire(*flag);
    __syncwarp();
    ON(A) release(*flag);
    ON(B + NEXT_LANE) *out = *data;
  }
  SCENARIO(warp_barrier_of_another_warp, race) {
    ON(NEXT_WARP) *data = 1;
    __syncwarp();
    ON(A) release(*flag);
    ON(B) { acquire(*flag); *out = *data; }
  }
  SCENARIO(partial_masks_in_a_chain, silent) {
    ON(THIRD_LANE) { *data = 1; __syncwarp(0b110); }
    ON(NEXT_LANE) { __syncwarp(0b110); __syncwarp(0b011); }
    ON(A) { __syncwarp(0b011); release(*flag); }
    ON(B) { acquire(*flag); __syncwarp(0b011); }
    ON(B + NEXT_LANE) { __syncwarp(0b011); *out = *data; }
  }
  SCENARIO(partial_masks_in_the_wrong_order, race) {
    ON(THIRD_LANE) { *data = 1; __syncwarp(0b110); }
    ON(NEXT_LANE) { __syncwarp(0b011); __syncwarp(0b110); }
    ON(A) { __syncwarp(0b011); release(*flag); }
    ON(B) { acquire(*flag); *out = *data; }
  }
  SCENARIO(reader_outside_the_mask, race) {
    ON(A) { *data = 1; release(flag[0]); }
    ON(B) { acquire(flag[0]); __syncwarp(0b011); set(flag[1]); }
    ON(B + NEXT_LANE) __syncwarp(0b011);
    ON(B + THIRD_LANE) { wait(flag[1]); *out = *data; }
  }

  // Bugs that need a switch at an atomic.
  RARE(flag_raised_too_early, assertion) {
    ON(A) { release(*flag); set(*data); }
    ON(B) { acquire(*flag); assert(get(*data)); }
  }
  RARE(lock_that_tests_and_then_sets, race) {
    if (threadIdx.x == 0) { acquire(*flag, 0); set(*flag); ++*data; release(*flag, 0); }
  }
  RARE(locks_in_opposite_orders, hang) {
    ON(A) { lock(flag[0]); lock(flag[1]); unlock(flag[1]); unlock(flag[0]); }
    ON(B) { lock(flag[1]); lock(flag[0]); unlock(flag[0]); unlock(flag[1]); }
  }
  SCENARIO(switches_leave_the_active_mask_whole, silent) {
    atomicAdd(data, 1);
    assert(__activemask() == 0xffffffff);
  }

  // Unwritten memory.
  SCENARIO(race_behind_garbage, race) {
    ON(A) out[0] = 1;
    ON(B) assert(out[0] == 1);
  }
  SCENARIO(garbage_with_no_race, unwritten) {
    ON(A) { out[1] = 1; release(*flag); }
    ON(B) { acquire(*flag); out[2] = out[0]; }
  }

  // Barriers in branches.
  SCENARIO(warps_at_different_barriers, silent) {
    if (threadIdx.x < 32) { ON(A) *data = 1; __syncthreads(); } else { __syncthreads(); if (blockIdx.x == 0) out[ME] = *data; }
    __syncthreads();
  }
  SCENARIO(one_warp_has_a_barrier_more, divergence) { if (threadIdx.x < 32) __syncthreads(); __syncthreads(); }
  SCENARIO(lanes_at_different_barriers, divergence) if (threadIdx.x < 40) __syncthreads(); else __syncthreads();
}
