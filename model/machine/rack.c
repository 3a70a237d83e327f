/* A scheduler gives a job equal blocks of hosts, so that no group straddles racks by accident: a
 * power of two takes 64 of a rack's 72 chips. It never leaves over half of a rack idle for that. */
#include "model/machine/rack.h"

#include "model/base/integer.h"

bool tr_fills_racks(const tr_level *innermost, tr_placement placement) {
  return innermost->host_size && placement.ranks_per_node <= innermost->host_size;
}

/* Does each block either lie whole in a rack of this many ranks, or fill whole racks? */
static bool keeps_whole(int rack_ranks, const int *blocks, int count) {
  for (int i = 0; i < count; i++)
    if (rack_ranks % blocks[i] && blocks[i] % rack_ranks)
      return false;
  return true;
}

/* Where no count suits all the blocks, the largest ones give way. */
static int rack_ranks(int room, int host_ranks, tr_placement placement) {
  int blocks[TR_MAX_BLOCKS + 1], count = 0;
  for (; count < TR_MAX_BLOCKS && placement.blocks[count]; count++)
    blocks[count] = placement.blocks[count];
  blocks[count++] = placement.ranks;
  for (; count > 0; count--)
    for (int ranks = room; 2 * ranks >= room; ranks -= host_ranks)
      if (keeps_whole(ranks, blocks, count))
        return ranks;
  return room;
}

int tr_innermost_room(const tr_level *innermost, tr_placement placement) {
  if (!tr_fills_racks(innermost, placement))
    return placement.ranks_per_node ? placement.ranks_per_node : innermost->size;
  int host_size = (int)tr_min(innermost->host_size, innermost->size);
  int host_ranks =
      (int)tr_min(placement.ranks_per_node ? placement.ranks_per_node : host_size, host_size);
  int room = innermost->size / host_size * host_ranks;
  return placement.ranks <= room ? room : rack_ranks(room, host_ranks, placement);
}
