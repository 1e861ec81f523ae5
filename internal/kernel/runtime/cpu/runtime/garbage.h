#pragma once

#include "object.h"

// Tells whether a case was too much for the device, and so shows nothing.
HOT bool is_undecided(FaultKind kind) { return kind >= TOO_MUCH_WORK && kind <= TOO_MUCH_MEMORY; }

// garbage.c
void begin_garbage(void);
u64 garbage(Fault origin);
bool read_undefined(const Object *object, u64 offset, u32 site);
void check_garbage(const Launch *launch, bool thorough);
bool garbage_was_read(void);
// Returns a hash of the sites that read any, and gives the block that did so last.
u64 describe_garbage(u32 block[3]);
bool has_unset_locals(void);
void check_unset_locals(const Launch *launch);

// restrict.c
void watch_restrict_pointers(const Launch *launch);
void check_restrict(const Object *object, u64 offset, u64 size, const Access *access);
// Returns the last run's first write of what had only been read through another parameter, if any.
Fault restrict_warning(void);
