#include "sim/study/sweep/run.h"

#include "model/base/map.h"
#include "sim/study/sweep/pool.h"

/* Shards fit together if they number the same points alike. What `all` gives is the program's. */
static uint64_t digest_of(tr_arena *arena, const tr_sweep *sweep) {
  uint64_t digest = tr_hash_text(0, TR_VERSION);
  for (int64_t i = 0; i < sweep->grids.count; i++) {
    const tr_grid *grid = &sweep->grids.items[i];
    digest = tr_hash(digest, &(uint64_t){tr_variant_digest(arena, &grid->variant)}, sizeof digest);
    digest = tr_hash_text(digest, grid->input_digest ? grid->input_digest : "");
    for (int64_t depth = 0; depth < grid->axes.count; depth++)
      digest = tr_axis_hash(digest, grid->axes.items[depth]);
  }
  return digest;
}

/* Stores what is needed to reproduce the rows, ahead of them; but each machine comes with its first
 * row. */
static bool store_sources(tr_arena *arena, const tr_sweep_job *job, tr_error *error) {
  const tr_sweep *sweep = job->sweep;
  for (int64_t i = 0; i < sweep->grids.count; i++) {
    tr_question question = tr_grid_question(&sweep->grids.items[i]);
    if (!tr_store_check_input(job->store, &question.row, error))
      return false;
  }
  tr_sweep_source source = {sweep->name, sweep->text, digest_of(arena, sweep), job->options->shard};
  return tr_store_begin_sweep(job->store, &source, error) && tr_store_commit(job->store, error);
}

static bool open_earlier(tr_arena *arena, const char *database, tr_sweep_job *job,
                         tr_error *error) {
  bool empty;
  if (!tr_store_is_empty(job->store, &empty, error))
    return false;
  job->earlier = empty ? NULL : tr_store_open(arena, database, error);
  return empty || job->earlier;
}

typedef struct {
  tr_arena *arena;
  const char *database;
  tr_sweep_job job;
  tr_tally *tally;
} run;

static bool fill_store(void *context, tr_error *error) {
  run *r = context;
  tr_sweep_job *job = &r->job;
  return (job->options->without_log || tr_store_start_log(job->store, error)) &&
         store_sources(r->arena, job, error) && open_earlier(r->arena, r->database, job, error) &&
         tr_answer_points(r->arena, job, r->tally, error) &&
         (!r->tally->finished ||
          (tr_store_finish_sweep(job->store, error) && tr_store_commit(job->store, error)));
}

/* The guard sees to it that a lack of memory leaves the file closed and unlocked. */
bool tr_sweep_run(tr_arena *arena, const tr_sweep *sweep, const char *database,
                  const tr_sweep_options *options, tr_tally *tally, tr_error *error) {
  int64_t *machine_ids = TR_ARRAY(arena, int64_t, sweep->grids.count);
  *tally = (tr_tally){.machine_ids = machine_ids};
  tr_store *store = tr_store_open(arena, database, error);
  if (!store)
    return false;
  run r = {arena, database, {sweep, machine_ids, store, NULL, options}, tally};
  bool ran = tr_guard(arena, fill_store, &r, error);
  tr_store_close(r.job.earlier);
  tr_store_close(store);
  tally->notes = tr_store_notes(store);
  return ran;
}
