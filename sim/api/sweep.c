#include "sim/api/entry.h"
#include "sim/study/sweep/run.h"
#include "tilerank/tilerank.h"

typedef struct {
  const char *source, *database;
  int threads;
  tr_arena *arena;
  tr_tally tally;
} request;

static bool run(tr_arena *arena, void *context, tr_error *error) {
  request *asked = context;
  asked->arena = arena;
  if (asked->threads < 1 || asked->threads > TR_MAX_THREADS)
    return tr_refuse(error, "threads must be from 1 to %d, not %d", TR_MAX_THREADS, asked->threads);
  const tr_sweep *sweep = tr_sweep_load(arena, asked->source, error);
  tr_sweep_options options = {.threads = asked->threads, .shard = {0, 1}};
  return sweep && tr_sweep_run(arena, sweep, asked->database, &options, &asked->tally, error);
}

bool tr_run_sweep(const char *source, const char *database, int threads, tr_sweep_counts *counts,
                  tr_error *error) {
  request asked = {source, database, threads};
  bool done = tr_api_given(source, "source", error) && tr_api_given(database, "database", error) &&
              tr_api_make(run, &asked, error);
  if (done)
    tr_arena_free(asked.arena);
  if (counts)
    *counts = (tr_sweep_counts){asked.tally.answered, asked.tally.infeasible, asked.tally.known};
  return done;
}
