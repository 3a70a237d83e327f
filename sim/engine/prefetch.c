/* With thousands of flows, a landing follows five pointers to memory that has left the processor's
 * cache, one after the other. Following those of many landings together overlaps the waits. */
#include "sim/engine/message.h"

#include <assert.h>

enum { MOST_MESSAGES = 16 * TR_BLOCK_ENTRIES };

static int find_flows(const tr_entry_block *block, const tr_flow **flows) {
  int count = 0;
  for (int64_t i = 0; i < block->count; i++) {
    const tr_event *event = block->entries[i].event;
    flows[count] = (const tr_flow *)event;
    count += (event->due_ps == block->entries[i].time_ps) & (event->fire == tr_land_drained);
  }
  assert(count <= block->count);
  for (int i = 0; i < count; i++)
    __builtin_prefetch(tr_transfer_at(flows[i], 0));
  return count;
}

static int find_messages(const tr_flow **flows, int flow_count, const tr_message_state **messages) {
  int count = 0;
  for (int i = 0; i < flow_count; i++)
    for (int place = 0; place < flows[i]->count && count < MOST_MESSAGES; place++) {
      const tr_transfer *transfer = tr_transfer_at(flows[i], place);
      if (transfer->done_bytes > flows[i]->first_done_bytes)
        break;
      __builtin_prefetch(messages[count++] = transfer->message);
    }
  return count;
}

void tr_prefetch_landings(const tr_entry_block *block) {
  const tr_flow *flows[TR_BLOCK_ENTRIES];
  const tr_message_state *messages[MOST_MESSAGES];
  int count = find_messages(flows, find_flows(block, flows), messages);
  for (int i = 0; i < count; i++) {
    __builtin_prefetch(messages[i]->train.arrivals);
    __builtin_prefetch(messages[i]->train.waits->counter);
  }
  for (int i = 0; i < count; i++)
    if (messages[i]->train.left)
      __builtin_prefetch(messages[i]->train.arrivals->trains);
}
