/* Running a sweep into a database. Points that it already holds are not worked out again, so the
 * same call resumes a sweep that was stopped. */
#pragma once

#include "sim/study/sweep/sweep.h"
#include "sim/study/threads.h"

#include <stdatomic.h>

enum { TR_MAX_SHARDS = 100000 };

typedef struct {
  int threads;
  tr_shard shard;
  const atomic_bool *stop; /* if not NULL, ends the sweep after the points in hand */
  /* If not NULL, called after each commit with the points done, by one thread at a time. */
  void (*report)(void *context, int64_t points);
  void *context;
  bool without_log; /* a network file system cannot hold a write-ahead log */
} tr_sweep_options;

typedef struct {
  int64_t answered, infeasible; /* the new rows */
  int64_t known;                /* points that the database held already */
  char first_reason[sizeof((tr_error *)0)->message];
  bool finished; /* false if it was stopped */
  tr_notes notes;
  const int64_t *machine_ids; /* by grid; 0 for one that it did not come to */
} tr_tally;

bool tr_sweep_run(tr_arena *arena, const tr_sweep *sweep, const char *database,
                  const tr_sweep_options *options, tr_tally *tally, tr_error *error);
