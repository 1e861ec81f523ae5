// Objects are the memory that a kernel can reach: buffers, and global, constant and shared
// variables. A tagged pointer names one, so an access finds it from the address alone, even
// if that was stored in memory. An object lives until it is freed, through any number of launches.
#pragma once

#include "epoch.h"
#include "hosted.h"
#include "overflow.h"

// Whether the kernel is part of a whole program. hosted.c sets it.
#ifndef HOSTED
#define HOSTED false
#endif

enum { MAX_GRANULE = 16, MAX_SHARED = 320 << 10, WORD = 4 };

typedef struct __attribute__((aligned(128))) { // a power of two, to index by a shift
  u8 *base;
  u64 size;
  Epoch *cells, *firsts, *latests; // each has an epoch for each granule; see shadow.h
  Epoch born;                      // an older cell is left over from another object
  Epoch settled;                   // older accesses happen before all that are to come

  // What lets an access avoid the general path of memory.c. update_fast_paths sets them.
  bool reads_are_free; // a weak read needs no check but that of its bounds
  u8 fast_size;        // an access of this size needs only its one cell; zero if none does

  u8 granule;      // in bytes; zero until the object has cells
  bool undefined;  // it starts with no content
  bool traced;     // reads leave their epochs, since the kernel is known to write the object
  bool was_read;   // while it was not traced
  bool restricted; // restrict.c wants to see its accesses
  bool changed;    // kept only while tracing
  u64 extent;      // likewise
  const Argument *argument; // null for a variable that the case gives no value
  const Buffer *buffer;     // null unless it is a program's

  // A large object is filled with its content chunk by chunk, on first touch. A program's is saved
  // in that way, if it is traced.
  u8 *chunk_is_filled; // null once all are
  u64 filled_chunks;

  // What lets a warp read shared memory without leaving epochs; see vector_shadow.h.
  bool may_be_quiet;
  u32 written_prefix;                 // in bytes
  u32 last_write, last_untraced_read; // times
} Object;

extern Object objects[1 << 16];

HOT u32 id_of(const Object *object) { return object - objects; }

// An Access is what the instrumentation tells of one.
typedef struct {
  u32 use, site, feature, alignment;
  u32 wrap, overflow; // the sites at which the index wrapped legally, or overflowed
  u64 bits;           // what a plain store writes
  const u8 *source;   // what a copy writes
} Access;

// Reserves zeroed memory, which costs nothing until it is touched.
void *reserve(size_t bytes);

void free_objects(void);
// Creates a global object with no content. If base is null, memory is found for it.
Object *create_object(u32 id, u64 size, u8 *base);
// Gives an object the content of its argument, which repeats to fill it.
void fill_object(Object *object, const Argument *argument);
void create_variables(void);
// Makes an object of a program's buffer, at any time in a run.
void adopt_buffer(const Buffer *buffer);
// Takes shadow memory that other kernels use too, and the time that they have come to.
void use_shadow(u8 *memory, size_t bytes, u32 now);
// Orders all accesses so far before those of the launch that is about to start.
void settle_objects(void);

// Gives the shared variables the copies of a block, which has a place of its own for them.
void attach_shared(u8 **memory, u32 born);
void settle_shared(u32 time);

// A Mark says what is in flight at a word of shared memory; see copy.c.
typedef struct {
  u16 site, thread; // of the last copy to begin, or else of the last plain write
  u16 writers, readers;
  u32 written_at; // the time of that write, if the kernel uses the async proxy
} Mark;

// A block's place has its data, then three epochs for each byte, and then its marks.
enum { MARKS_AT = MAX_SHARED * (1 + 3 * sizeof(Epoch)) };
extern u8 *attached_shared;

HOT bool is_shared(const Object *object) {
  return attached_shared && (u64)object->base - (u64)attached_shared < MAX_SHARED;
}

HOT Mark *marks_of(const Object *object, u64 offset) {
  return (Mark *)(attached_shared + MARKS_AT) + (object->base - attached_shared + offset) / WORD;
}

// Tells whether the bounds and the shadow are all that there is to check.
HOT bool needs_only_shadow(const Object *object) {
  return !object->restricted && !may_hold_wrap(object->size);
}

// Makes an object ready for an access: fills the chunks, and makes cells if they are needed.
void prepare_access(Object *object, u64 offset, u64 size, u32 use);
void fill_chunks(Object *object, u64 offset, u64 size);
void update_fast_paths(Object *object);
// Starts the case again, since the object has reads that a write should be checked against.
_Noreturn void trace_reads_from_now_on(const Object *object);

// A case can start again when it turns out that an object has too little shadow. After this
// call none has, which is slower, but suits a launch whose effects cannot be undone.
void never_restart(void);

// hosted.c
u64 resolve(u64 pointer);
// Numbers the objects in the order of their first access, which launches of one kernel share.
u32 role_of(u32 id);
void save_chunk(const Object *object, u64 chunk);
bool has_known_race(const Object *object);
// Tells whether a program's launch has come to new parts of its outputs since this was last asked.
bool has_written_more(void);

// Returns a tagged pointer whose object exists, if the program has one there.
HOT u64 resolved(u64 pointer) {
  u64 id = pointer >> ID_SHIFT;
  return HOSTED && unlikely(objects[id].size == 0) && id < FIRST_LOCAL ? resolve(pointer) : pointer;
}
