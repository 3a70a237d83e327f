/* Spills. What overflows, the largest excess first, goes to buckets of the same partition, then of
 * the same x, then anywhere; at each reach whole rows go before rows are cut. The first reach is
 * free, since a tile sees all its partition's buckets anyway. The others need propagation.
 * Each move looks through the buckets within reach, so the worst case is the tiles squared. */
#include "model/base/invariant.h"
#include "sim/schedule/sparse/nonzero_buckets.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

typedef enum { OWN_BUCKET, SAME_PARTITION, SAME_X, ANYWHERE, REACHES } reach;

typedef struct {
  int64_t source; /* the bucket */
  tr_subgroup rest;
} excess;

static tr_stretch *last_row(const tr_subgroup *subgroup) {
  return &subgroup->rows.items[subgroup->rows.count - 1];
}

/* One word ends the meta-info. */
static int64_t spare_words(const tr_nonzero_buckets *buckets, const tr_nonzero_bucket *bucket) {
  return buckets->layout.words - 1 - bucket->words;
}

static int64_t added_words(const tr_nonzero_buckets *buckets, const tr_subgroup *subgroup,
                           int64_t rows, int64_t nonzeros) {
  const tr_sparse_layout *layout = &buckets->layout;
  return tr_subgroup_words(layout, subgroup->rows.count + rows, subgroup->nonzeros + nonzeros) -
         tr_subgroup_words(layout, subgroup->rows.count, subgroup->nonzeros);
}

/* Moves `count` non-zeros from the last row of one subgroup into a row of another. */
static void move(tr_arena *arena, tr_subgroup *from, tr_subgroup *to, int64_t count) {
  assert(count > 0 && count <= last_row(from)->count);
  tr_stretch *row = last_row(from);
  row->count -= (int32_t)count;
  *TR_PUSH(arena, &to->rows) = (tr_stretch){row->row, row->first + row->count, (int32_t)count};
  from->rows.count -= row->count == 0;
  from->nonzeros -= count;
  to->nonzeros += count;
}

static excess shed(tr_arena *arena, tr_nonzero_buckets *buckets, int64_t index) {
  tr_nonzero_bucket *bucket = &buckets->items[index];
  tr_subgroup *own = &bucket->subgroups.items[0];
  excess made = {index, {own->home}};
  int64_t kept = buckets->layout.linear->options.force_spills ? 0 : buckets->layout.values;
  while (bucket->nonzeros > kept || spare_words(buckets, bucket) < 0) {
    move(arena, own, &made.rest, last_row(own)->count);
    bucket->nonzeros = own->nonzeros;
    bucket->words = tr_subgroup_words(&buckets->layout, own->rows.count, own->nonzeros);
  }
  return made;
}

static tr_subgroup *find_subgroup(const tr_nonzero_bucket *bucket, int64_t home) {
  for (int64_t i = 0; i < bucket->subgroups.count; i++)
    if (bucket->subgroups.items[i].home == home)
      return &bucket->subgroups.items[i];
  return NULL;
}

/* How much of the excess' next row the bucket can take. */
static int64_t room_for(const tr_nonzero_buckets *buckets, const tr_nonzero_bucket *bucket,
                        const tr_subgroup *rest, bool whole) {
  int64_t length = rest->rows.count ? last_row(rest)->count : 0, least = whole ? length : 1;
  int64_t count = tr_min(length, buckets->layout.values - bucket->nonzeros);
  if (count < least)
    return 0;
  const tr_subgroup *held = find_subgroup(bucket, rest->home);
  int64_t words = added_words(buckets, held ? held : &(tr_subgroup){0}, 1, count);
  count -= tr_max(words - spare_words(buckets, bucket), 0);
  return count < least ? 0 : count;
}

static bool is_emptier(const tr_nonzero_bucket *a, const tr_nonzero_bucket *b) {
  return a->nonzeros != b->nonzeros ? a->nonzeros < b->nonzeros : a < b;
}

/* The first with room, by the steps that it would take to come home; or else the emptiest. */
static tr_nonzero_bucket *choose_bucket(const tr_nonzero_buckets *buckets, const excess *item,
                                        reach how_far, bool whole) {
  tr_xyz split = buckets->layout.choice.split;
  const int64_t bounds[] = {0, 1, split.z, split.y * split.z, buckets->count};
  TR_ASSERT_ROWS(bounds, REACHES);
  tr_nonzero_bucket *best = NULL;
  for (int64_t steps = bounds[how_far]; steps < bounds[how_far + 1]; steps++) {
    tr_xyz away = tr_bucket_place(split, steps);
    tr_nonzero_bucket *bucket =
        &buckets->items[tr_bucket_after(split, item->source, (tr_xyz){-away.x, -away.y, -away.z})];
    if ((best && !is_emptier(bucket, best)) || !room_for(buckets, bucket, &item->rest, whole))
      continue;
    best = bucket;
    if (buckets->layout.linear->options.spill_nearest)
      break;
  }
  return best;
}

static void pour(tr_arena *arena, tr_nonzero_buckets *buckets, tr_subgroup *rest,
                 tr_nonzero_bucket *bucket, bool whole) {
  tr_subgroup *held = find_subgroup(bucket, rest->home);
  if (!held) {
    held = TR_PUSH(arena, &bucket->subgroups);
    held->home = rest->home;
  }
  for (int64_t count; (count = room_for(buckets, bucket, rest, whole));) {
    bucket->words += added_words(buckets, held, 1, count);
    bucket->nonzeros += count;
    buckets->spilled += held == bucket->subgroups.items ? 0 : count;
    move(arena, rest, held, count);
  }
}

static void place(tr_arena *arena, tr_nonzero_buckets *buckets, excess *item, reach how_far,
                  bool whole) {
  for (tr_nonzero_bucket *bucket;
       item->rest.nonzeros && (bucket = choose_bucket(buckets, item, how_far, whole));)
    pour(arena, buckets, &item->rest, bucket, whole);
}

static int largest_first(const void *left, const void *right) {
  const excess *a = left, *b = right;
  if (a->rest.nonzeros != b->rest.nonzeros)
    return a->rest.nonzeros > b->rest.nonzeros ? -1 : 1;
  return a->source < b->source ? -1 : 1;
}

bool tr_spill(tr_arena *arena, tr_nonzero_buckets *buckets, tr_error *error) {
  /* A forced spill is there to exercise the propagation, so it leaves its partition if it can. */
  static const reach orders[2][REACHES] = {{SAME_PARTITION, OWN_BUCKET, SAME_X, ANYWHERE},
                                           {SAME_X, ANYWHERE, SAME_PARTITION, OWN_BUCKET}};
  const reach *order = orders[buckets->layout.linear->options.force_spills];
  excess *items = TR_ARRAY(arena, excess, buckets->count);
  int64_t count = 0, left = 0;
  for (int64_t i = 0; i < buckets->count; i++) {
    items[count] = shed(arena, buckets, i);
    count += items[count].rest.nonzeros > 0;
  }
  qsort(items, (size_t)count, sizeof *items, largest_first);
  for (int turn = 0; turn < 2 * REACHES; turn++)
    for (int64_t i = 0; i < count; i++)
      place(arena, buckets, &items[i], order[turn / 2], turn % 2 == 0);
  for (int64_t i = 0; i < count; i++)
    left += items[i].rest.nonzeros;
  return !left || tr_impossible(error,
                                "%" PRId64 " of the %" PRId64 " non-zeros find no room in the "
                                "buckets; raise metaInfoBucketOversizeProportion",
                                left, buckets->pattern->nonzeros);
}
