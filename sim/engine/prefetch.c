/* With thousands of flows, a landing follows five pointers to memory that has left the processor's
 * cache, one after the other. Following those of many landings together overlaps the waits. */
#include "sim/engine/message.h"

#include <assert.h>

static int find_flows(const tr_queue_entry *entries, int entry_count, const tr_flow **flows) {
  int count = 0;
  for (int i = 0; i < entry_count; i++) {
    const tr_event *event = entries[i].event;
    flows[count] = (const tr_flow *)event;
    count += (event->due_ps == entries[i].time_ps) & (event->fire == tr_land_drained);
  }
  assert(count <= entry_count);
  return count;
}

void tr_prefetch_landings(const tr_queue_entry *entries, int entry_count) {
  const tr_flow *flows[TR_MOST_SHOWN];
  const tr_message_state *messages[TR_MOST_SHOWN];
  int count = find_flows(entries, entry_count, flows);
  for (int i = 0; i < count; i++) {
    assert(flows[i]->count); /* or it would have no event */
    __builtin_prefetch(messages[i] = tr_transfer_at(flows[i], 0)->message);
  }
  for (int i = 0; i < count; i++) {
    __builtin_prefetch(messages[i]->train.arrivals);
    __builtin_prefetch(messages[i]->train.waits->counter);
  }
  for (int i = 0; i < count; i++)
    if (messages[i]->train.left)
      __builtin_prefetch(messages[i]->train.arrivals->trains);
}
