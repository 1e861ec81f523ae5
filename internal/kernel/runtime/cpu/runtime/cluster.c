// Clusters of blocks: their order, their barrier, and access to one another's shared memory.
//
// The blocks of a cluster start one after another, each when the others have to wait for it.

#include "runtime.h"

typedef struct {
  u32 number, blocks_left;   // its slot is free once none is
  u32 alive, arrived, phase; // the first two in threads
  Clock arriving, completed;
} Cluster;

static u32 cluster_shape[3], cluster_size = 1;
static Cluster clusters[MAX_RESIDENT];

static struct {
  Cluster *cluster;
  // A thread has arrived at the barrier if its count is above the phase.
  u32 arrivals[MAX_BLOCK];
} members[MAX_RESIDENT];

// The shape is the launch's, unless the kernel has one. Only whole clusters run.
void plan_clusters(void) {
  bool is_fixed = irsift_cluster[0] * irsift_cluster[1] * irsift_cluster[2] > 1;
  u64 count = 1;
  cluster_size = 1;
  for (u32 axis = 0; axis < 3; axis++) {
    cluster_shape[axis] = is_fixed ? irsift_cluster[axis] : MAX(1, run.cluster[axis]);
    cluster_size *= cluster_shape[axis];
    count *= run.launch.grid[axis] / cluster_shape[axis];
  }
  u32 wanted = (run.grid.block_count + cluster_size - 1) / cluster_size;
  run.grid.block_count = MIN(wanted, count) * cluster_size;
  memset(clusters, 0, sizeof clusters);
}

void place_block(u32 position, u32 index[3]) {
  if (!irsift_uses_clusters || cluster_size == 1) {
    block_at(&run.grid, &run.launch, run.first_block + position, index);
    return;
  }
  u32 rank = position % cluster_size, cluster = position / cluster_size;
  for (u32 axis = 0; axis < 3; axis++) {
    u32 width = cluster_shape[axis], count = run.launch.grid[axis] / width;
    index[axis] = cluster % count * width + rank % width;
    cluster /= count;
    rank /= width;
  }
}

u32 irsift_cluster_special(ClusterRegister which) {
  if (which < CLUSTER_SHAPE_X)
    return run.block->index[which] % cluster_shape[which];
  if (which < CLUSTER_RANK)
    return cluster_shape[which - CLUSTER_SHAPE_X];
  return which == CLUSTER_RANK ? run.block->position % cluster_size : cluster_size;
}

void join_cluster(const Block *block) {
  u32 number = block->position / cluster_size;
  Cluster *own = 0;
  for (Cluster *cluster = clusters; cluster < clusters + MAX_RESIDENT; cluster++)
    if (cluster->blocks_left ? cluster->number == number : !own)
      own = cluster;
  if (!own->blocks_left)
    *own = (Cluster){number, cluster_size, .alive = cluster_size * run.grid.block_size};
  members[block - blocks].cluster = own;
  memset(members[block - blocks].arrivals, 0, run.grid.block_size * sizeof(u32));
}

void keep_cluster_clocks(void) {
  for (Cluster *cluster = clusters; cluster < clusters + MAX_RESIDENT; cluster++) {
    keep(&cluster->arriving);
    keep(&cluster->completed);
  }
}

HOT Cluster *own_cluster(void) { return members[run.block - blocks].cluster; }
HOT u32 *own_arrivals(void) { return &members[run.block - blocks].arrivals[run.fiber->thread]; }

static void end_phase_if_complete(Cluster *cluster) {
  if (cluster->arrived < cluster->alive)
    return;
  cluster->arrived = 0;
  cluster->phase++;
  cluster->completed = cluster->arriving;
}

void leave_cluster(void) {
  Cluster *cluster = own_cluster();
  cluster->arrived -= *own_arrivals() > cluster->phase;
  cluster->alive--;
  cluster->blocks_left -= run.block->alive == 0;
  if (cluster->arrived > 0)
    end_phase_if_complete(cluster);
}

// A relaxed arrival releases too, since the fence that would come before it is not followed.
void irsift_cluster_arrive(void) {
  Cluster *cluster = own_cluster();
  note_progress();
  release_into(&cluster->arriving);
  *own_arrivals() = cluster->phase + 1;
  cluster->arrived++;
  end_phase_if_complete(cluster);
}

void irsift_cluster_wait(u32 site) {
  while (*own_arrivals() > own_cluster()->phase) {
    irsift_loop(site);
    push(&run.block->polling, run.fiber);
    suspend();
  }
  acquire_from(&own_cluster()->completed);
}

Block *owner_of(u64 *pointer, u32 site) {
  u64 rank = (offset_of(*pointer) >> RANK_SHIFT) - 1;
  if (!irsift_uses_clusters || space_of(*pointer >> ID_SHIFT) != SHARED || rank > UINT8_MAX)
    return run.block;
  *pointer -= (rank + 1) << RANK_SHIFT;
  u32 position = run.block->position / cluster_size * cluster_size + rank;
  for (Block *block = blocks; block < blocks + MAX_RESIDENT && rank < cluster_size; block++)
    if (block->running && block->position == position && block->shared)
      return block;
  Fault fault = fault_here(ABSENT_BLOCK, site);
  fault.detail = rank;
  fault.offset = cluster_size;
  stop(fault);
}

// Another block's barriers order nothing for the running one.
void visit_block(Block *block) {
  if (!irsift_uses_clusters)
    return;
  attach_shared(&block->shared, block->born);
  settle_shared(block == run.block ? block->barrier_time : block->born);
}

u64 irsift_map_to_rank(u64 address, u32 rank) {
  return (address & ~(0xffull << RANK_SHIFT)) | (rank + 1ull) << RANK_SHIFT;
}

u32 irsift_rank_of(u64 address) {
  u8 rank = address >> RANK_SHIFT;
  return rank ? rank - 1u : irsift_cluster_special(CLUSTER_RANK);
}
