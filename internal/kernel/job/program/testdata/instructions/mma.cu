// Each shape and type of mma.sync against a plain product. The lanes' elements come from the layouts
// that CuTe states for each atom, and not from the PTX manual as irsift's do.
#include "check.cuh"

// A Layout maps a thread and a value to an index, in which the first coordinate runs fastest.
struct Layout {
  int threads[3], thread_strides[3], values[3], value_strides[3];

  __device__ int count() const { return values[0] * values[1] * values[2]; }

  __device__ int operator()(int thread, int value) const {
    int index = 0;
    for (int i = 0; i < 3; i++) {
      index += thread % threads[i] * thread_strides[i] + value % values[i] * value_strides[i];
      thread /= threads[i];
      value /= values[i];
    }
    return index;
  }
};

#define QUADS(stride, ...) Layout{{4, 8, 1}, {stride, 1, 0}, __VA_ARGS__}
#define ROWS_8(run) QUADS(8 * run, {run, 1, 1}, {8, 0, 0})
#define WIDE_8(run, count) QUADS(8 * run, {run, count, 1}, {8, 32 * run, 0})
#define ROWS_16(run) QUADS(16 * run, {run, 2, 1}, {16, 8, 0})
#define WIDE_16(run, count) QUADS(16 * run, {run, 2, count}, {16, 8, 64 * run})

#define VOLTA_ROW Layout{{8, 1, 1}, {1, 0, 0}, {4, 1, 1}, {8, 0, 0}}
#define VOLTA_COLUMN Layout{{4, 2, 1}, {8, 4, 0}, {4, 1, 1}, {1, 0, 0}}
#define VOLTA_16 Layout{{8, 1, 1}, {1, 0, 0}, {8, 1, 1}, {8, 0, 0}}
#define VOLTA_32 Layout{{2, 2, 2}, {1, 16, 4}, {2, 2, 2}, {8, 2, 32}}

struct Operand {
  Type type;
  Layout layout;
  int rows; // of a, of c, or of the transpose of b
};

struct Product {
  int k;
  Operand a, b, c;
  bool xors;

  __device__ bool is_volta() const { return k == 4 && a.type == F16; }
  __device__ int thread() const { return is_volta() ? threadIdx.x / 16 * 4 + threadIdx.x % 4 : threadIdx.x; }
  __device__ int matrix(int operand) const { return operand + (is_volta() ? threadIdx.x / 4 % 4 * 3 : 0); }

  __device__ int sum(int row, int column) const {
    int sum = element(c.type, matrix(2), row, column);
    for (int i = 0; i < k; i++) {
      int x = element(a.type, matrix(0), row, i), y = element(b.type, matrix(1), column, i);
      sum += xors ? x ^ y : x * y;
    }
    return sum;
  }

  // Fills the registers of an operand, of which the last is the result.
  __device__ void fill(int operand, uint64_t registers[8]) const {
    const Operand &o = operand == 0 ? a : operand == 1 ? b : c;
    int bits = bits_of(o.type), together = bits < 32 ? 32 / bits : 1;
    for (int i = 0; i < 8; i++)
      registers[i] = 0;
    for (int i = 0; i < o.layout.count(); i++) {
      int index = o.layout(thread(), i), row = index % o.rows, column = index / o.rows;
      int number = operand == 3 ? sum(row, column) : element(o.type, matrix(operand), row, column);
      registers[i / together] |= encode(o.type, number) << i % together * bits;
    }
  }
};

#define D2 "{%0,%1}"
#define D4 "{%0,%1,%2,%3}"
#define D8 "{%0,%1,%2,%3,%4,%5,%6,%7}"
#define A1 "{%8}"
#define A2 "{%8,%9}"
#define A4 "{%8,%9,%10,%11}"
#define A8 "{%8,%9,%10,%11,%12,%13,%14,%15}"
#define B1_ "{%16}"
#define B2 "{%16,%17}"
#define B4 "{%16,%17,%18,%19}"

#define FOUR(constraint, r, i) constraint(r[i]), constraint(r[i + 1]), constraint(r[i + 2]), constraint(r[i + 3])
#define TRY(Register, in, out, name, d, a_, b_, ...)                                                         \
  if (which == next++) {                                                                                     \
    product = Product{__VA_ARGS__};                                                                          \
    if (!runs)                                                                                               \
      return name;                                                                                           \
    Register r[3][8];                                                                                        \
    for (int i = 0; i < 24; i++)                                                                             \
      r[i / 8][i % 8] = registers[i / 8][i % 8];                                                             \
    asm volatile("mma.sync.aligned." name " " d "," a_ "," b_ "," d ";"                                      \
                 : FOUR(out, r[2], 0), FOUR(out, r[2], 4)                                                    \
                 : FOUR(in, r[0], 0), FOUR(in, r[0], 4), FOUR(in, r[1], 0));                                 \
    for (int i = 0; i < 8; i++)                                                                              \
      registers[2][i] = r[2][i];                                                                             \
    return name;                                                                                             \
  }
#define MMA(...) TRY(uint32_t, "r", "+r", __VA_ARGS__)
#define DMMA(...) TRY(uint64_t, "l", "+l", __VA_ARGS__)
#define C16(type) {type, ROWS_16(2), 16}
#define C8(type) {type, ROWS_8(2), 8}

// Describes the instruction of that number, or runs it. It returns null after the last.
__device__ const char *instruction(int which, bool runs, Product &product, uint64_t registers[4][8]) {
  int next = 0;
  MMA("m16n8k8.row.col.f16.f16.f16.f16", D2, A2, B1_, 8, {F16, ROWS_16(2), 16}, {F16, ROWS_8(2), 8}, C16(F16))
  MMA("m16n8k8.row.col.f32.f16.f16.f32", D4, A2, B1_, 8, {F16, ROWS_16(2), 16}, {F16, ROWS_8(2), 8}, C16(F32))
  MMA("m16n8k8.row.col.f32.bf16.bf16.f32", D4, A2, B1_, 8, {BF16, ROWS_16(2), 16}, {BF16, ROWS_8(2), 8}, C16(F32))
  MMA("m16n8k16.row.col.f16.f16.f16.f16", D2, A4, B2, 16, {F16, WIDE_16(2, 2), 16}, {F16, WIDE_8(2, 2), 8}, C16(F16))
  MMA("m16n8k16.row.col.f32.f16.f16.f32", D4, A4, B2, 16, {F16, WIDE_16(2, 2), 16}, {F16, WIDE_8(2, 2), 8}, C16(F32))
  MMA("m16n8k16.row.col.f32.bf16.bf16.f32", D4, A4, B2, 16, {BF16, WIDE_16(2, 2), 16}, {BF16, WIDE_8(2, 2), 8}, C16(F32))
  MMA("m16n8k4.row.col.f32.tf32.tf32.f32", D4, A2, B1_, 4, {TF32, ROWS_16(1), 16}, {TF32, ROWS_8(1), 8}, C16(F32))
  MMA("m16n8k8.row.col.f32.tf32.tf32.f32", D4, A4, B2, 8, {TF32, WIDE_16(1, 2), 16}, {TF32, WIDE_8(1, 2), 8}, C16(F32))
  MMA("m16n8k32.row.col.f32.e4m3.e5m2.f32", D4, A4, B2, 32, {E4M3, WIDE_16(4, 2), 16}, {E5M2, WIDE_8(4, 2), 8}, C16(F32))
  MMA("m16n8k16.row.col.f32.e5m2.e4m3.f32", D4, A2, B1_, 16, {E5M2, ROWS_16(4), 16}, {E4M3, ROWS_8(4), 8}, C16(F32))
  MMA("m8n8k16.row.col.s32.s8.u8.s32", D2, A1, B1_, 16, {S8, ROWS_8(4), 8}, {U8, ROWS_8(4), 8}, C8(S32))
  MMA("m16n8k16.row.col.s32.u8.s8.s32", D4, A2, B1_, 16, {U8, ROWS_16(4), 16}, {S8, ROWS_8(4), 8}, C16(S32))
  MMA("m16n8k32.row.col.satfinite.s32.s8.s8.s32", D4, A4, B2, 32, {S8, WIDE_16(4, 2), 16}, {S8, WIDE_8(4, 2), 8}, C16(S32))
  MMA("m8n8k32.row.col.s32.s4.u4.s32", D2, A1, B1_, 32, {S4, ROWS_8(8), 8}, {U4, ROWS_8(8), 8}, C8(S32))
  MMA("m16n8k32.row.col.s32.u4.s4.s32", D4, A2, B1_, 32, {U4, ROWS_16(8), 16}, {S4, ROWS_8(8), 8}, C16(S32))
  MMA("m16n8k64.row.col.s32.s4.s4.s32", D4, A4, B2, 64, {S4, WIDE_16(8, 2), 16}, {S4, WIDE_8(8, 2), 8}, C16(S32))
  MMA("m8n8k128.row.col.s32.b1.b1.s32.and.popc", D2, A1, B1_, 128, {B1, ROWS_8(32), 8}, {B1, ROWS_8(32), 8}, C8(S32))
  MMA("m16n8k128.row.col.s32.b1.b1.s32.xor.popc", D4, A2, B1_, 128, {B1, ROWS_16(32), 16}, {B1, ROWS_8(32), 8}, C16(S32), true)
  MMA("m16n8k256.row.col.s32.b1.b1.s32.and.popc", D4, A4, B2, 256, {B1, WIDE_16(32, 2), 16}, {B1, WIDE_8(32, 2), 8}, C16(S32))
  DMMA("m8n8k4.row.col.f64.f64.f64.f64", D2, A1, B1_, 4, {F64, ROWS_8(1), 8}, {F64, ROWS_8(1), 8}, C8(F64))
  DMMA("m16n8k4.row.col.f64.f64.f64.f64", D4, A2, B1_, 4, {F64, ROWS_16(1), 16}, {F64, ROWS_8(1), 8}, C16(F64))
  DMMA("m16n8k8.row.col.f64.f64.f64.f64", D4, A4, B2, 8, {F64, WIDE_16(1, 2), 16}, {F64, WIDE_8(1, 2), 8}, C16(F64))
  DMMA("m16n8k16.row.col.f64.f64.f64.f64", D4, A8, B4, 16, {F64, WIDE_16(1, 4), 16}, {F64, WIDE_8(1, 4), 8}, C16(F64))
  MMA("m8n8k4.row.col.f16.f16.f16.f16", D4, A2, B2, 4, {F16, VOLTA_ROW, 8}, {F16, VOLTA_ROW, 8}, {F16, VOLTA_16, 8})
  MMA("m8n8k4.col.row.f32.f16.f16.f32", D8, A2, B2, 4, {F16, VOLTA_COLUMN, 8}, {F16, VOLTA_COLUMN, 8}, {F32, VOLTA_32, 8})
  MMA("m8n8k4.row.row.f32.f16.f16.f32", D8, A2, B2, 4, {F16, VOLTA_ROW, 8}, {F16, VOLTA_COLUMN, 8}, {F32, VOLTA_32, 8})
  return nullptr;
}

__global__ void multiply() {
  Product product;
  uint64_t registers[4][8];
  for (int which = 0; instruction(which, false, product, registers); which++) {
    for (int operand = 0; operand < 4; operand++)
      product.fill(operand, registers[operand]);
    const char *name = instruction(which, true, product, registers);
    for (int i = 0; i < 8; i++)
      check(registers[2][i] == registers[3][i], name, __LINE__);
  }
}

// Each element of the four matrices is its own index.
__global__ void move() {
  __shared__ alignas(16) uint16_t matrices[4][8][8], copies[4][8][8];
  int lane = threadIdx.x, row = lane / 4, column = lane % 4 * 2;
  for (int i = lane; i < 256; i += 32)
    (&matrices[0][0][0])[i] = i;
  __syncwarp();
  unsigned address = shared_address(matrices) + 16 * lane, plain[4], transposed[4], one, two[2], moved;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 " D4 ", [%4];" : FOUR("=r", plain, 0) : "r"(address) : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.b16 " D4 ", [%4];" : FOUR("=r", transposed, 0) : "l"(matrices[lane / 8][lane % 8]) : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1 + 128];" : "=r"(one) : "r"(address) : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 " D2 ", [%2];" : "=r"(two[0]), "=r"(two[1]) : "r"(address) : "memory");
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(moved) : "r"(plain[2]));
  for (int i = 0; i < 4; i++) {
    CHECK(plain[i] == (matrices[i][row][column] | matrices[i][row][column + 1] << 16));
    CHECK(transposed[i] == (matrices[i][column][row] | matrices[i][column + 1][row] << 16));
  }
  CHECK(one == plain[1] && two[0] == transposed[0] && two[1] == transposed[1] && moved == transposed[2]);

  address = shared_address(copies) + 16 * lane;
  asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%2], " D2 ";" ::"r"(plain[0]), "r"(plain[1]), "r"(address) : "memory");
  asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%2 + 256], " D2 ";" ::"r"(transposed[2]), "r"(transposed[3]), "r"(address) : "memory");
  __syncwarp();
  for (int i = lane; i < 256; i += 32)
    CHECK((&copies[0][0][0])[i] == i);
}

int main() {
  multiply<<<1, 32>>>();
  move<<<1, 32>>>();
  return finish();
}
