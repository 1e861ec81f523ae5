// Message passing, with each way to spell each half. Each says how far it orders accesses.

#include "scenario.cuh"

#define PTX(text) asm volatile(text ";" ::"l"(flag) : "memory")
#define READ(text) ({ int value; asm volatile(text ";" : "=r"(value) : "l"(flag) : "memory"); value; })
#define NV(order, scope) __NV_ATOMIC_##order, __NV_THREAD_SCOPE_##scope

__device__ bool swap(int *flag, int from, int to, int success, int failure) {
  return __atomic_compare_exchange_n(flag, &from, to, false, success, failure);
}

__device__ __forceinline__ bool nv_swap(int *flag, int from, int to, int success, int failure, int scope) {
  return __nv_atomic_compare_exchange_n(flag, &from, to, false, success, failure, scope);
}

KERNEL(patterns) {
  ON(A) {
    *data = 1;
    RAISE(nowhere) atomicExch(flag, 1);
    RAISE(nowhere) atomicAdd_system(flag, 1);
    RAISE(nowhere) atomicOr_block(flag, 1);
    RAISE(nowhere) __nvvm_atom_add_gen_i(flag, 1);
    RAISE(nowhere) VOLATILE(*flag) = 1;
    RAISE(nowhere) { atomicExch(flag, 1); __threadfence(); }
    RAISE(block) { __threadfence_block(); atomicExch(flag, 1); }
    RAISE(block) { __threadfence(); atomicExch_block(flag, 1); }
    RAISE(device) { __threadfence(); atomicCAS(flag, 0, 1); }
    RAISE(device) { __threadfence(); __threadfence_block(); atomicAdd(flag, 1); }
    RAISE(device) { __threadfence_system(); VOLATILE(*flag) = 1; }

    RAISE(nowhere) __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
    RAISE(nowhere) __atomic_fetch_add(flag, 1, __ATOMIC_ACQUIRE);
    RAISE(nowhere) swap(flag, 0, 1, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
    RAISE(nowhere) { __atomic_thread_fence(__ATOMIC_ACQUIRE); set(*flag); }
    RAISE(nowhere) { __atomic_signal_fence(__ATOMIC_SEQ_CST); set(*flag); }
    RAISE(device) __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    RAISE(device) __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST);
    RAISE(device) __atomic_fetch_add(flag, 1, __ATOMIC_SEQ_CST);
    RAISE(device) __atomic_exchange_n(flag, 1, __ATOMIC_ACQ_REL);
    RAISE(device) swap(flag, 0, 1, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    RAISE(device) __sync_fetch_and_add(flag, 1);
    RAISE(device) { __atomic_thread_fence(__ATOMIC_RELEASE); set(*flag); }
    RAISE(nowhere) __scoped_atomic_store_n(flag, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    RAISE(device) __scoped_atomic_store_n(flag, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);

    RAISE(nowhere) __nv_atomic_store_n(flag, 1, NV(RELAXED, DEVICE));
    RAISE(block) __nv_atomic_store_n(flag, 1, NV(RELEASE, BLOCK));
    RAISE(block) { __nv_atomic_thread_fence(NV(RELEASE, BLOCK)); set(*flag); }
    RAISE(device) __nv_atomic_add(flag, 1, NV(RELEASE, DEVICE));
    RAISE(device) __nv_atomic_exchange_n(flag, 1, __NV_ATOMIC_SEQ_CST);
    RAISE(device) nv_swap(flag, 0, 1, __NV_ATOMIC_RELEASE, NV(RELAXED, SYSTEM));

    RAISE(nowhere) PTX("st.relaxed.gpu.u32 [%0], 1");
    RAISE(nowhere) PTX("fence.acquire.gpu; st.relaxed.gpu.u32 [%0], 1");
    RAISE(block) PTX("st.release.cta.u32 [%0], 1");
    RAISE(block) PTX("membar.cta; st.volatile.u32 [%0], 1");
    RAISE(device) PTX("st.release.gpu.global.u32 [%0], 1");
    RAISE(device) PTX("red.release.sys.add.u32 [%0], 1");
    RAISE(device) PTX("{ .reg .b32 t; atom.acq_rel.gpu.exch.b32 t, [%0], 1; }");
    RAISE(device) PTX("fence.release.gpu; red.relaxed.gpu.add.u32 [%0], 1");
    RAISE(device) PTX("fence.sc.gpu; st.relaxed.gpu.u32 [%0], 1");
    RAISE(device) PTX("membar.gl; st.volatile.v2.u32 [%0], {1, 1}");
  }
  ON(choices[2]) {
    AWAIT(nowhere) while (!atomicAdd(flag, 0));
    AWAIT(nowhere) while (!atomicOr_system(flag, 0));
    AWAIT(nowhere) while (!VOLATILE(*flag));
    AWAIT(nowhere) { __threadfence(); wait(*flag); }
    AWAIT(block) { while (!atomicAdd(flag, 0)); __threadfence_block(); }
    AWAIT(block) { while (!atomicAdd_block(flag, 0)); __threadfence(); }
    AWAIT(device) { while (!atomicCAS(flag, 2, 3)); __threadfence(); }
    AWAIT(device) { while (!VOLATILE(*flag)); __threadfence_block(); __threadfence_system(); }

    AWAIT(nowhere) while (!__atomic_load_n(flag, __ATOMIC_RELAXED));
    AWAIT(nowhere) while (!__atomic_fetch_add(flag, 0, __ATOMIC_RELEASE));
    AWAIT(nowhere) { wait(*flag); __atomic_thread_fence(__ATOMIC_RELEASE); }
    AWAIT(nowhere) while (swap(flag, 0, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED));
    AWAIT(device) while (swap(flag, 0, 0, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE));
    AWAIT(device) while (!swap(flag, 1, 2, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED));
    AWAIT(device) while (!__atomic_load_n(flag, __ATOMIC_CONSUME));
    AWAIT(device) while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE));
    AWAIT(device) while (!__atomic_load_n(flag, __ATOMIC_SEQ_CST));
    AWAIT(device) while (!__atomic_fetch_or(flag, 0, __ATOMIC_ACQ_REL));
    AWAIT(device) { wait(*flag); __atomic_load_n(flag, __ATOMIC_ACQUIRE); }
    AWAIT(device) { wait(*flag); __atomic_thread_fence(__ATOMIC_ACQUIRE); }
    AWAIT(device) { wait(*flag); __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE); }

    AWAIT(nowhere) while (!__nv_atomic_load_n(flag, NV(RELAXED, SYSTEM)));
    AWAIT(block) while (!__nv_atomic_load_n(flag, NV(ACQUIRE, BLOCK)));
    AWAIT(block) while (!__nv_atomic_fetch_max(flag, 0, NV(ACQ_REL, THREAD)));
    AWAIT(block) { wait(*flag); __nv_atomic_thread_fence(NV(SEQ_CST, BLOCK)); }
    AWAIT(device) while (!__nv_atomic_load_n(flag, NV(ACQUIRE, DEVICE)));
    AWAIT(device) while (nv_swap(flag, 0, 0, __NV_ATOMIC_ACQUIRE, NV(RELAXED, DEVICE)));
    AWAIT(device) { wait(*flag); __nv_atomic_thread_fence(__NV_ATOMIC_ACQUIRE); }

    AWAIT(nowhere) while (!READ("ld.relaxed.sys.u32 %0, [%1]"));
    AWAIT(nowhere) { wait(*flag); PTX("fence.release.gpu"); }
    AWAIT(block) while (!READ("ld.acquire.cta.u32 %0, [%1]"));
    AWAIT(block) { wait(*flag); PTX("fence.acq_rel.cta"); }
    AWAIT(device) while (!READ("ld.acquire.gpu.u32 %0, [%1]"));
    AWAIT(device) while (!READ("atom.acquire.gpu.cas.b32 %0, [%1], 2, 3"));
    AWAIT(device) while (!READ("ld.volatile.u32 %0, [%1]; fence.acquire.sys"));
    *out = *data;
  }
}
