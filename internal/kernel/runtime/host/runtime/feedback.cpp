// The features and comparisons of a call. The host's come from clang's SanitizerCoverage.

#include <numeric>

#include "driver.h"

namespace irsift {

// An edge's guard holds its number, and this bit once the call has taken it.
constexpr u32 IS_TAKEN = 1u << 31;
constexpr u32 MOST_TAKEN = 1 << 16;
static u32 *taken_guards[MOST_TAKEN];
static std::atomic<u32> taken_count;

// These stand for edges inside libtorch, and are numbered after the host's.
static u32 library_guards[512];

constexpr u64 MOST_COMPARISONS = 64;
static std::pair<i64, i64> comparisons[MOST_COMPARISONS]; // a ring
static u64 comparison_count;

static std::vector<u64> kernel_features;
static std::vector<std::vector<u32>> seen_classes; // by kernel and edge

u32 count_taken() { return std::min<u32>(taken_count, MOST_TAKEN); }

void begin_feedback() {
  for (u32 i = 0; i < count_taken(); i++)
    *taken_guards[i] &= ~IS_TAKEN;
  taken_count = 0;
  comparison_count = 0;
  kernel_features.clear();
}

// Addresses are left out, since they change from run to run.
void note_comparison(i64 a, i64 b) {
  const i64 largest = 1ll << 34;
  std::pair operands{a, b};
  if (a == b || std::max(a, b) > largest || std::min(a, b) < -largest)
    return;
  if (comparison_count == 0 || comparisons[(comparison_count - 1) % MOST_COMPARISONS] != operands)
    comparisons[comparison_count++ % MOST_COMPARISONS] = operands;
}

void write_comparisons(Message &message, u64 most) {
  u64 count = std::min({most, comparison_count, MOST_COMPARISONS});
  message.number(count);
  for (u64 age = 1; age <= count; age++) {
    auto [a, b] = comparisons[(comparison_count - age) % MOST_COMPARISONS];
    message.number(a).number(b);
  }
}

static u64 feature_of(u64 kernel, u64 edge, u64 sort) {
  return kernel << FEATURE_KERNEL_SHIFT | edge << FEATURE_EDGE_SHIFT | sort;
}

// The classes of an edge's count are coarse, since each instance of a template has its own.
void note_kernel_features(const Kernel &kernel, const u32 *features) {
  for (u64 edge = 0; edge < kernel.reached.size(); edge++)
    if (features[edge])
      kernel_features.push_back(feature_of(kernel.number, edge, __builtin_ctz(features[edge]) / 4));
}

static u32 &seen_classes_of(u64 feature) {
  u64 kernel = feature >> FEATURE_KERNEL_SHIFT;
  u64 edge = u32(feature) >> FEATURE_EDGE_SHIFT;
  if (seen_classes.size() <= kernel)
    seen_classes.resize(kernel + 1);
  if (seen_classes[kernel].size() <= edge)
    seen_classes[kernel].resize(edge + 1);
  return seen_classes[kernel][edge];
}

static u32 class_of(u64 feature) { return 1u << feature % (1 << FEATURE_EDGE_SHIFT); }

void forget_seen_features() { seen_classes.clear(); }
void see_feature(u64 feature) { seen_classes_of(feature) |= class_of(feature); }

// The class of a host's edge is the ending, so that a call that fails hides nothing from one that
// finishes.
std::vector<u64> collect_features(Ending ending, bool only_new) {
  std::vector<u64> features;
  auto add = [&](u64 feature) {
    if (!only_new || !(seen_classes_of(feature) & class_of(feature)))
      features.push_back(feature);
  };
  for (u32 i = 0; i < count_taken(); i++)
    add(feature_of(0, *taken_guards[i] & ~IS_TAKEN, ending));
  if (ending == CALL_FINISHED || !only_new)
    std::for_each(kernel_features.begin(), kernel_features.end(), add);
  return features;
}

extern "C" {

void __sanitizer_cov_trace_pc_guard_init(u32 *start, u32 *end) {
  for (u32 *guard = start; guard < end; guard++)
    *guard = guard - start;
  std::iota(std::begin(library_guards), std::end(library_guards), end - start);
}

void __sanitizer_cov_trace_pc_guard(u32 *guard) {
  if (*guard & IS_TAKEN)
    return;
  *guard |= IS_TAKEN;
  // A locked addition would be slow, and a launcher's own threads can only lose an edge by this.
  u32 place = taken_count.load(std::memory_order_relaxed);
  taken_count.store(place + 1, std::memory_order_relaxed);
  taken_guards[place % MOST_TAKEN] = guard;
}

#define TRACE_COMPARISONS(size, Type)                                                              \
  void __sanitizer_cov_trace_cmp##size(Type a, Type b) { note_comparison(a, b); }                  \
  void __sanitizer_cov_trace_const_cmp##size(Type a, Type b) { note_comparison(b, a); }
TRACE_COMPARISONS(1, uint8_t)
TRACE_COMPARISONS(2, uint16_t)
TRACE_COMPARISONS(4, int32_t)
TRACE_COMPARISONS(8, int64_t)

// The labels follow their count and their width. Which one is noted changes with the case.
void __sanitizer_cov_trace_switch(u64 value, const u64 *labels) {
  if (labels[0] > 0)
    note_comparison(value, labels[2 + settings().schedule % labels[0]]);
}

// The launchers' code calls this for memcmp, which is how two shapes are compared.
int irsift_memcmp(const char *a, const char *b, size_t size) {
  const size_t longest_shape = 8 * sizeof(i64);
  for (size_t end = size; size <= longest_shape && size % sizeof(i64) == 0 && end > 0;) {
    i64 x, y;
    end -= sizeof(i64);
    memcpy(&x, a + end, sizeof x);
    memcpy(&y, b + end, sizeof y);
    note_comparison(x, y);
  }
  return memcmp(a, b, size);
}

} // extern "C"

void take_library_edge(u64 edge) {
  __sanitizer_cov_trace_pc_guard(&library_guards[edge % std::size(library_guards)]);
}

} // namespace irsift
