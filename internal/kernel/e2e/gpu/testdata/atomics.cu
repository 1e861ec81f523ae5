// Each line's comment is the instruction that a GPU must run for it.

template <class T> __device__ T *as(void *p) { return (T *)p; }

// clang-format off
__global__ void atomics(unsigned long long *p, int x) {
  atomicCAS(as<int>(p), x, 1); // atom.relaxed.gpu.cas.b32
  atomicCAS(p, x, 1); // atom.relaxed.gpu.cas.b64
  atomicCAS(as<unsigned short>(p), x, 1); // atom.relaxed.gpu.cas.b16
  atomicCAS_block(as<unsigned>(p), x, 1); // atom.relaxed.cta.cas.b32
  atomicCAS_system(p, x, 1); // atom.relaxed.sys.cas.b64
  atomicExch(as<float>(p), x); // atom.relaxed.gpu.exch.b32
  atomicAdd(as<float>(p), x); // atom.relaxed.gpu.add.f32
  atomicAdd_block(as<double>(p), x); // atom.relaxed.cta.add.f64
  atomicAdd_system(p, x); // atom.relaxed.sys.add.u64
  atomicMin(as<int>(p), x); // atom.relaxed.gpu.min.s32
  atomicMin_block(as<unsigned>(p), x); // atom.relaxed.cta.min.u32
  atomicMax_system(p, x); // atom.relaxed.sys.max.u64
  atomicInc_block(as<unsigned>(p), x); // atom.relaxed.cta.inc.u32
  atomicXor(p, x); // atom.relaxed.gpu.xor.b64
}
