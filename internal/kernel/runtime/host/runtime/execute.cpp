// Runs a launch on the CPU device.
//
// A large grid is split among threads of the host, each with a copy of the kernel's library. That
// can only show that the launch is clean: at any fault, or if one part writes what another has
// touched, all is undone and the grid runs whole. So the findings do not depend on --jobs.

#include <cfenv>
#include <dlfcn.h>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

#include "host.h"

namespace irsift {

// Work is counted in loop iterations, and a few more for each thread.
constexpr u64 LEAST_PART_WORK = 1 << 17;
constexpr double GUESSED_WORK_PER_THREAD = 32;
// To examine a launch takes many slow runs, so it gets a sample of the blocks, and a kernel gets a
// budget that grows with its work.
constexpr u64 SAMPLE_WORK = 1 << 18;
constexpr u64 MOST_EXAMINED_WORK = 1 << 25;
constexpr u64 FIRST_BUDGET = 1 << 19;
constexpr u64 WORK_PER_BUDGET = 512;

OperationPtr running_launch;
thread_local bool runs_kernel;

// A Part is a request, and the footprints that come back.
struct Part : Request {
  std::map<u32, Footprint> footprints; // by allocation
};

// The callbacks refer to these.
static Journal journal, examination_journal, *active_journal;
static std::mutex finding_mutex;
static std::set<Allocation *> found_allocations;
static volatile bool is_abandoned;
// Each costs a few faults of pages, so a test case whose strides are huge is given up.
constexpr u64 MOST_WRITTEN_CHUNKS = 1 << 12;
constexpr u64 CHUNK_WORK = 512;
static u64 written_chunks;

static std::string printed;

void flush_printed() {
  fwrite(printed.data(), 1, printed.size(), stdout);
  printed.clear();
}

static bool find_buffer(u64 pointer, Buffer *buffer) {
  // Tracing reads takes time, so for a large allocation it waits until there are streams to race.
  const u64 largest_always_traced = 1 << 20;
  Allocation *allocation = allocation_at(pointer);
  if (!allocation || allocation->freed)
    return false;
  std::lock_guard lock(finding_mutex);
  if (found_allocations.insert(allocation).second)
    unguard(*allocation);
  bool may_race = count_streams() > 0 || allocation->is_host_memory();
  *buffer = {.base = allocation->base,
             .size = allocation->size,
             .initialised = allocation->initialised.bitmap(),
             .id = allocation->id,
             .needs_footprint = may_race,
             .needs_exact_reads =
                 may_race && (allocation->size <= largest_always_traced || count_streams() > 1)};
  return true;
}

static void save_chunk(u32 id, u64 chunk) {
  Allocation &allocation = *allocation_with_id(id);
  // What nothing has written has no content to lose.
  if (active_journal != &journal || allocation.initialised.count_missing() < allocation.size)
    active_journal->save(allocation, chunk);
  if (settings().is_test_case && active_journal == &journal &&
      ++written_chunks > MOST_WRITTEN_CHUNKS)
    is_abandoned = true;
}

static void report_fault(const Fault *fault) {
  u64 start = u64(fault->object) << POINTER_SHIFT | 1ull << (POINTER_SHIFT - 1);
  Event event{
      .kind = KERNEL_FAULT, .accessor = {running_launch}, .offset = fault->offset, .fault = *fault};
  event.allocation =
      fault->object ? allocation_with_id(fault->object) : allocation_at(start + fault->offset);
  if (event.allocation && !fault->object)
    event.offset = start + fault->offset - event.allocation->address;
  report(event);
}

static bool has_raced;

static void report_tolerated(const Fault *fault) {
  has_raced = true;
  report_fault(fault);
}

// The loader would take a path that it has seen for the same library, so each is spelt another way.
static void load_library(Kernel &kernel) {
  static u64 loaded;
  int file = memfd_create("irsift-kernel", MFD_CLOEXEC);
  std::string path = "/proc/self/fd/";
  for (u64 bits = ++loaded; bits; bits /= 2)
    path += bits % 2 ? "./" : "/";
  path += std::to_string(file);
  bool is_written =
      write(file, kernel.library.data(), kernel.library.size()) == ssize_t(kernel.library.size());
  void *library = is_written ? dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (!library)
    stop_unsupported(std::string("its code cannot be loaded: ") +
                     (is_written ? dlerror() : strerror(errno)));
  close(file);
  kernel.entries.push_back(reinterpret_cast<void (*)(Request *)>(dlsym(library, KERNEL_ENTRY)));
}

// An Execution is one launch under way.
class Execution {
public:
  Execution(Kernel &kernel, const Launch &launch)
      : kernel(kernel), launch(launch),
        blocks(u64(launch.grid[0]) * launch.grid[1] * launch.grid[2]),
        threads(blocks * launch.block[0] * launch.block[1] * launch.block[2]) {}

  // Leaves the results in parts.
  void run() {
    if (blocks > INT32_MAX && !settings().is_test_case)
      stop_unsupported("its grid has more than 2^31 blocks");
    kernel.has_race &= !settings().is_test_case; // since an earlier one is of no account
    journal.begin();
    active_journal = &journal;
    if (!run_in_parts())
      run_whole();
    if (parts[0].fault.kind || parts[0].was_sampled)
      return;
    kernel.work += work();
    kernel.work_per_thread = double(work()) / threads;
    if (is_worth_examining() && examine())
      run_whole();
  }

  std::vector<Part> parts;

private:
  Kernel &kernel;
  const Launch &launch;
  const u64 blocks, threads;

  struct Shadow {
    u8 *memory;
    u32 now;
  };
  static inline std::vector<Shadow> shadows; // of each thread of the host

  Part new_part(Task task, size_t thread) {
    while (kernel.entries.size() <= thread)
      load_library(kernel);
    while (shadows.size() <= thread)
      shadows.push_back({static_cast<u8 *>(reserve(SHADOW_BYTES)), 0});
    is_abandoned = false;
    written_chunks = 0;
    Part part{};
    part.task = task;
    part.launch = &launch;
    memcpy(part.cluster, &running_launch->cluster, sizeof part.cluster);
    part.iteration_limit = settings().iteration_limit;
    part.is_test_case = settings().is_test_case;
    part.is_abandoned = &is_abandoned;
    part.find = find_buffer;
    part.save = save_chunk;
    part.undo = [] {
      active_journal->undo();
      written_chunks = 0;
    };
    part.note_range = [](Request *request, u32 id, const Range *range) {
      add_range(static_cast<Part *>(request)->footprints[id], *range);
    };
    part.report = report_tolerated;
    return part;
  }

  // The program may have changed how floats are rounded, as -ffast-math does.
  void serve(Part &part, size_t thread) {
    fenv_t programs;
    fegetenv(&programs);
    fesetenv(FE_DFL_ENV);
    part.shadow = shadows[thread].memory;
    part.now = shadows[thread].now;
    runs_kernel = true;
    kernel.entries[thread](&part);
    runs_kernel = false;
    part.work += written_chunks * CHUNK_WORK;
    shadows[thread].now = part.now;
    fesetenv(&programs);
  }

  u64 work() const {
    u64 sum = 0;
    for (const Part &part : parts)
      sum += part.work;
    return sum;
  }

  void run_whole() {
    has_raced = false;
    parts = {new_part(RUN_WHOLE, 0)};
    serve(parts[0], 0);
    kernel.has_race |= has_raced;
  }

  // Tells whether all the parts ran to their end, with nothing to report.
  bool try_parts(Task task, u64 count) {
    parts.clear();
    for (u64 i = 0; i < count; i++) {
      parts.push_back(new_part(task, i));
      parts[i].first_block = blocks * i / count;
      parts[i].block_count = blocks * (i + 1) / count - parts[i].first_block;
    }
    auto run_part = [&](size_t i) {
      serve(parts[i], i);
      if (parts[i].fault.kind || parts[i].warning.kind || parts[i].must_restart)
        is_abandoned = true;
    };
    std::vector<std::thread> others;
    for (size_t i = 1; i < count; i++)
      others.emplace_back(run_part, i);
    run_part(0);
    for (std::thread &other : others)
      other.join();
    return !is_abandoned;
  }

  bool parts_conflict() const {
    for (auto part = parts.begin(); part != parts.end(); part++)
      for (auto other = parts.begin(); other != part; other++)
        for (const auto &[id, footprint] : part->footprints)
          if (other->footprints.count(id) &&
              find_conflict(footprint, other->footprints.at(id), true))
            return true;
    return false;
  }

  bool run_in_parts() {
    const int most_restarts = 32;
    double guess = threads * (kernel.launches ? kernel.work_per_thread : GUESSED_WORK_PER_THREAD);
    u64 count = std::min({settings().jobs, blocks, u64(guess / LEAST_PART_WORK)});
    if (count < 2 || kernel.must_run_whole || kernel.has_race)
      return false;
    for (Task task : {RUN_PART_AS_VECTORS, RUN_PART_AS_FIBERS}) {
      for (int restarts = 0; restarts < most_restarts; restarts++) {
        bool is_clean = try_parts(task, count);
        if (is_clean && !parts_conflict())
          return true;
        journal.undo();
        if (is_clean) {
          kernel.must_run_whole = true;
          return false;
        }
        if (std::none_of(parts.begin(), parts.end(), [](const Part &p) { return p.must_restart; }))
          break;
      }
    }
    kernel.must_run_whole = true;
    return false;
  }

  Doubts doubts() const {
    Doubts all{};
    for (const Part &part : parts) {
      if (part.doubts.garbage_sites & ~all.garbage_sites)
        memcpy(all.garbage_block, part.doubts.garbage_block, sizeof all.garbage_block);
      all.garbage_sites |= part.doubts.garbage_sites;
      all.has_other_doubts |= part.doubts.has_other_doubts;
    }
    return all;
  }

  u64 block_work() const { return std::max<u64>(1, work() / blocks); }

  // After a race, all that this could find may only follow from that.
  bool is_worth_examining() {
    Doubts found = doubts();
    if (kernel.has_race || (!found.garbage_sites && !found.has_other_doubts))
      return false;
    if (settings().is_test_case) // whose result must not depend on those before it
      return settings().examines;
    bool is_new = kernel.examined_garbage.insert(found.garbage_sites).second;
    bool is_affordable = kernel.examined_work <= FIRST_BUDGET + kernel.work / WORK_PER_BUDGET;
    bool is_worth_it = block_work() <= MOST_EXAMINED_WORK && (is_new || is_affordable);
    kernel.unexamined += !is_worth_it && found.garbage_sites;
    return is_worth_it;
  }

  // Runs the launch again from where it began. Tells whether that has shown a race, with which the
  // launch should run once more, and then in step as on a GPU.
  bool examine() {
    Part part = new_part(EXAMINE, 0);
    part.doubts = doubts();
    part.block_count = std::clamp<u64>(SAMPLE_WORK / block_work(), 1, blocks);
    u64 sample_work = part.block_count * block_work();
    part.iteration_limit = std::min(part.iteration_limit, 128 * sample_work + (1 << 16));
    kernel.examined_work += sample_work;
    keep_results();
    journal.swap();
    examination_journal.begin();
    active_journal = &examination_journal;
    serve(part, 0);
    examination_journal.undo();
    journal.swap();
    if (part.fault.kind)
      report_fault(&part.fault);
    else if (part.warning.kind)
      report_fault(&part.warning);
    if (!part.must_restart)
      return false;
    kernel.has_race = true;
    journal.undo();
    journal.begin();
    active_journal = &journal;
    return true;
  }

  // The library's next run overwrites them.
  std::vector<u32> kept_features;
  void keep_results() {
    kept_features.assign(parts[0].features, parts[0].features + kernel.reached.size());
    parts[0].features = kept_features.data();
  }
};

static void commit(const Part &part, const OperationPtr &operation) {
  for (const auto &[id, footprint] : part.footprints) {
    Allocation &allocation = *allocation_with_id(id);
    for (const Range &range : footprint)
      if (range.writes)
        allocation.initialised.set(range.start, range.end);
    if (count_streams() > 0 || allocation.is_host_memory())
      record_use(allocation, {operation, footprint});
  }
}

// As on a GPU, a failed assertion is an error that the program can see. Any other fault ends it.
static void take_fault(const Part &part) {
  const Fault &fault = part.fault;
  bool uses_host_memory = std::any_of(found_allocations.begin(), found_allocations.end(),
                                      [](const Allocation *a) { return a->is_host_memory(); });
  flush_printed();
  if (fault.kind == HANG && part.has_polled && (uses_host_memory || count_streams() > 1))
    stop_unsupported("it may be waiting for the host or for another stream, and irsift runs each "
                     "launch to its end before it goes on");
  report_fault(&fault);
  if (fault.kind == ASSERTION) {
    set_sticky_error(cudaErrorAssert);
    return;
  }
  if (settings().is_test_case) {
    journal.undo(); // since the device's variables outlive the case
    set_sticky_error(cudaErrorLaunchFailure);
    return;
  }
  report_unchecked_error();
  end_run();
}

void execute(Kernel &kernel, const OperationPtr &operation) {
  flush_printed();
  running_launch = operation;
  if (!kernel.unsupported.empty())
    stop_unsupported(kernel.unsupported);
  if (settings().skips_kernels) {
    note_launch(kernel, Request{});
    running_launch = nullptr;
    return;
  }
  found_allocations.clear();
  Execution execution(kernel, *reinterpret_cast<const Launch *>(operation->launch.data()));
  execution.run();
  kernel.launches++;
  for (const Part &part : execution.parts) {
    printed.append(part.printed, part.printed_bytes);
    if (part.warning.kind)
      report_fault(&part.warning);
    if (part.fault.kind)
      take_fault(part);
    else
      commit(part, operation);
    note_launch(kernel, part);
  }
  running_launch = nullptr;
  for (Allocation *allocation : found_allocations)
    guard(*allocation);
}

} // namespace irsift
