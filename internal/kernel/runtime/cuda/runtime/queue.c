// Hands out the host's tickets to the physical blocks.
//
// A block draws a number, and waits until the host has published that ticket. Only
// the block with the first unpublished number watches the mailbox, which is slow to
// read, and it passes on what it sees through the hub. It alone decides that the host
// has gone silent, so no ticket is ever both published and left behind.

#include "runtime.h"

enum { POLL_INTERVAL = 500 }; // nanoseconds

typedef struct {
  u64 count, seen_at;
} Heartbeat;

// Returns the mailbox's count of tickets, closed if the host has been silent for too long.
static u64 watch_mailbox(const Job *job, Heartbeat *last) {
  u64 published = job->mailbox->published, heartbeat = job->mailbox->heartbeat, time = now();
  if (!last->seen_at || heartbeat != last->count)
    *last = (Heartbeat){heartbeat, time};
  return time - last->seen_at > job->heartbeat_timeout ? published | QUEUE_CLOSED : published;
}

// Returns false if there will be no more tickets.
bool take_ticket(const Job *job, Ticket *ticket) {
  Hub *hub = job->hub;
  u64 number = ADD(hub->taken, 1), published;
  Heartbeat last = {0};
  while (((published = LOAD(hub->published)) & ~QUEUE_CLOSED) <= number) {
    if (published & QUEUE_CLOSED)
      return false;
    u64 latest = published == number ? watch_mailbox(job, &last) : published;
    if (latest == published) {
      __asm__ volatile("nanosleep.u32 %0;" : : "n"(POLL_INTERVAL));
    } else {
      __nvvm_membar_sys();
      STORE(hub->published, latest);
    }
  }
  __nvvm_membar_sys(); // the ticket and its case were written before they were published
  const volatile u64 *words = (const volatile u64 *)&job->mailbox->ring[number % RING_SIZE];
  for (u32 i = 0; i < sizeof *ticket / 8; i++)
    ((u64 *)ticket)[i] = words[i];
  return true;
}
