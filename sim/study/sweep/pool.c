/* Points pass through a ring, where stored <= ready <= claimed. There is no writer thread: whoever
 * finds a batch due writes it while the others answer on. No transaction stays open across an
 * answer, so a slow point holds up neither a commit nor another sweep in the same file. */
#include "sim/study/sweep/pool.h"

#include "model/base/clock.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "sim/study/sweep/point.h"
#include "sim/study/sweep/walk.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RING_POINTS = 8192, BATCH_POINTS = 1024, CLAIM_POINTS = 32 };
static const double commit_interval_s = 0.1;

typedef struct {
  tr_sweep_job job;
  tr_sweep_point *ring;
  tr_tally *tally;             /* belongs to the thread that is writing */
  pthread_mutex_t lookup_lock; /* guards job.earlier */

  pthread_mutex_t lock; /* guards all that follows */
  pthread_cond_t changed;
  tr_arena *walk_arena; /* has no parent, since a guard catches only its own thread */
  tr_walk *walk;        /* at the point last claimed */
  int64_t grid;         /* the walk's */
  int64_t walked;       /* points, those of other shards included */
  int64_t claimed, ready, stored;
  double due_s; /* when the next commit is, however few points are ready */
  bool writing, exhausted;
  int64_t failed_at; /* the first point that failed, or INT64_MAX */
  tr_error failure;
  tr_row failed_row; /* its question, if that was at fault */
} pool;

static tr_sweep_point *point_at(const pool *p, int64_t index) {
  return &p->ring[index % RING_POINTS];
}

/* The earliest failure is the one reported, as on one thread. */
static void fail_at(pool *p, int64_t index, const tr_row *question, const tr_error *error) {
  if (index < p->failed_at) {
    p->failed_at = index;
    p->failure = *error;
    p->failed_row = question ? *question : (tr_row){0};
  }
  pthread_cond_broadcast(&p->changed);
}

/* ---- Claiming */

/* Each N points in a row go one to a shard. The deal starts at a random shard each time, lest one
 * shard get every point of a slow value of the last axis. */
static bool is_in_shard(int64_t point, tr_shard shard) {
  uint64_t count = (uint64_t)shard.count, start = tr_scramble((uint64_t)point / count) % count;
  return (start + (uint64_t)point) % count == (uint64_t)shard.index;
}

static bool walk_to_next(void *context, tr_error *error) {
  pool *p = context;
  const tr_sweep *sweep = p->job.sweep;
  do {
    if (!p->walk)
      p->walk = tr_walk_new(p->walk_arena);
    else if (!tr_walk_step(p->walk, error))
      return false;
    if (p->walk->grid && p->walk->stem < p->walk->grid->stems)
      continue;
    p->grid += p->walk->grid != NULL;
    p->exhausted = p->grid == sweep->grids.count;
    if (!p->exhausted && !tr_walk_start(p->walk, &sweep->grids.items[p->grid], 0, error))
      return false;
  } while (!p->exhausted && !is_in_shard(p->walked++, p->job.options->shard));
  return true;
}

/* For the point about to be claimed, the first of its grid. */
static bool identify_machine(void *context, tr_error *error) {
  pool *p = context;
  tr_variant *variant = &point_at(p, p->claimed)->new_machine;
  tr_arena *scratch = tr_arena_new(p->walk_arena);
  *variant = p->walk->grid->variant;
  const char *file = tr_variant_file(scratch, variant);
  p->job.machine_ids[p->grid] = tr_variant_id(scratch, variant, file);
  variant->file = strdup(file);
  tr_arena_free(scratch);
  return variant->file || tr_fail(error, "out of memory");
}

/* The points that a thread has claimed, which follow each other. */
typedef struct {
  int64_t first;
  int count;
  tr_question questions[CLAIM_POINTS];
  int64_t machine_ids[CLAIM_POINTS];
} claim;

/* A simulation may be slow, and so goes alone. Estimates are so quick that threads which took them
 * one by one would spend their time at the lock. */
static void claim_points(pool *p, claim *own) {
  own->first = p->claimed;
  own->count = 0;
  do {
    tr_error error;
    bool walked = tr_guard(p->walk_arena, walk_to_next, p, &error);
    bool opens_grid = walked && !p->exhausted && !p->job.machine_ids[p->grid];
    if (!walked || (opens_grid && !tr_guard(p->walk_arena, identify_machine, p, &error)))
      fail_at(p, p->claimed, NULL, &error);
    if (p->exhausted || p->failed_at != INT64_MAX)
      return;
    own->questions[own->count] = p->walk->question;
    own->machine_ids[own->count++] = p->job.machine_ids[p->grid];
    point_at(p, p->claimed++)->is_ready = false;
  } while (own->count < CLAIM_POINTS && p->claimed - p->stored < RING_POINTS &&
           tr_is(&p->walk->question.row, TR_FIDELITY, "estimate"));
}

/* ---- Answering */

static bool look_up(pool *p, tr_sweep_point *point, tr_error *error) {
  point->is_stored = false;
  if (!p->job.earlier)
    return true;
  pthread_mutex_lock(&p->lookup_lock);
  bool read = tr_store_has(p->job.earlier, point->key, &point->is_stored, error);
  pthread_mutex_unlock(&p->lookup_lock);
  return read;
}

/* What one thread has to itself. */
typedef struct {
  tr_workspace *workspace;
  tr_key_cache keys;
  claim claimed;
} worker;

static bool answer(pool *p, worker *w, int i, tr_error *error) {
  tr_sweep_point *point = point_at(p, w->claimed.first + i);
  tr_question question = w->claimed.questions[i]; /* a failure names it as it was asked */
  return tr_point_identify(point, &w->keys, &question, w->claimed.machine_ids[i], error) &&
         look_up(p, point, error) &&
         (point->is_stored || tr_point_answer(point, w->workspace, &question, error));
}

/* Comes and goes with the lock held. */
static void answer_next(pool *p, worker *w) {
  const claim *own = &w->claimed;
  claim_points(p, &w->claimed);
  pthread_mutex_unlock(&p->lock);
  tr_error error;
  int answered = 0;
  while (answered < own->count && answer(p, w, answered, &error))
    answered++;
  pthread_mutex_lock(&p->lock);
  if (answered < own->count)
    fail_at(p, own->first + answered, &own->questions[answered].row, &error);
  for (int i = 0; i < answered; i++)
    point_at(p, own->first + i)->is_ready = true;
  while (p->ready < p->claimed && point_at(p, p->ready)->is_ready)
    p->ready++;
}

/* ---- Storing */

static bool store_machine(pool *p, tr_variant *variant, tr_error *error) {
  bool stored = tr_store_machine(p->job.store, variant, &(int64_t){0}, error);
  free((char *)variant->file);
  variant->file = NULL;
  return stored;
}

static bool store_points(pool *p, int64_t first, int64_t end, tr_error *error) {
  tr_tally tally = *p->tally; /* counts only once it is committed */
  for (int64_t index = first; index < end; index++) {
    tr_sweep_point *point = point_at(p, index);
    bool added = false;
    if (point->new_machine.file && !store_machine(p, &point->new_machine, error))
      return false;
    if (!point->is_stored &&
        !tr_store_put(p->job.store, point->key, &point->row, point->reason, &added, error))
      return false;
    if (added && point->reason && !tally.infeasible)
      snprintf(tally.first_reason, sizeof tally.first_reason, "%s", point->reason);
    ++*(!added ? &tally.known : point->reason ? &tally.infeasible : &tally.answered);
  }
  if (!tr_store_commit(p->job.store, error))
    return false;
  *p->tally = tally;
  if (p->job.options->report)
    p->job.options->report(p->job.options->context, end);
  return true;
}

/* Comes and goes with the lock held. After a failure nobody writes again. */
static void store_ready(pool *p) {
  int64_t first = p->stored, end = p->ready;
  p->writing = true;
  pthread_mutex_unlock(&p->lock);
  tr_error error;
  bool stored = store_points(p, first, end, &error);
  pthread_mutex_lock(&p->lock);
  if (!stored) {
    fail_at(p, -1, NULL, &error);
    return;
  }
  p->stored = end;
  p->writing = false;
  p->due_s = tr_clock_s() + commit_interval_s;
  pthread_cond_broadcast(&p->changed);
}

/* ---- The threads */

static bool batch_is_due(const pool *p) {
  int64_t waiting = p->ready - p->stored;
  return !p->writing && waiting && (waiting >= BATCH_POINTS || tr_clock_s() >= p->due_s);
}

static bool is_stopped(const pool *p) {
  const atomic_bool *stop = p->job.options->stop;
  return p->exhausted || p->failed_at != INT64_MAX || (stop && *stop);
}

static void work(void *context, int thread) {
  (void)thread;
  pool *p = context;
  worker w = {tr_workspace_new()};
  pthread_mutex_lock(&p->lock);
  if (!w.workspace)
    fail_at(p, p->claimed, NULL, &(tr_error){TR_FAILED, "out of memory"});
  for (;;) {
    if (batch_is_due(p))
      store_ready(p);
    else if (is_stopped(p))
      break;
    else if (p->claimed - p->stored == RING_POINTS)
      pthread_cond_wait(&p->changed, &p->lock);
    else
      answer_next(p, &w);
  }
  pthread_cond_broadcast(&p->changed);
  pthread_mutex_unlock(&p->lock);
  tr_workspace_free(w.workspace);
}

static void work_on_threads(pool *p) {
  tr_run_on_threads(p->job.options->threads, (tr_threaded_work){work, .context = p});
  pthread_mutex_lock(&p->lock);
  if (!p->writing)
    store_ready(p);
  pthread_mutex_unlock(&p->lock);
}

static bool blame_point(tr_arena *arena, const pool *p, tr_error *error) {
  const char *point = "";
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD; field++)
    if (tr_has(&p->failed_row, field))
      point = tr_format(arena, "%s %s=%.40s", point, tr_fields[field].name,
                        tr_format_value(arena, field, p->failed_row.values[field]));
  *error = p->failure;
  return *point && tr_error_at(error, "%s: at%s", p->job.sweep->name, point);
}

bool tr_answer_points(tr_arena *arena, const tr_sweep_job *job, tr_tally *tally, tr_error *error) {
  pool p = {.job = *job,
            .ring = TR_ARRAY(arena, tr_sweep_point, RING_POINTS),
            .tally = tally,
            .lookup_lock = PTHREAD_MUTEX_INITIALIZER,
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .changed = PTHREAD_COND_INITIALIZER,
            .failed_at = INT64_MAX};
  p.walk_arena = tr_arena_new(NULL);
  if (!p.walk_arena)
    return tr_fail(error, "out of memory");
  work_on_threads(&p);
  tr_arena_free(p.walk_arena);
  for (int i = 0; i < RING_POINTS; i++) {
    free(p.ring[i].texts);
    free((char *)p.ring[i].new_machine.file);
  }
  tally->finished = p.exhausted && p.failed_at == INT64_MAX;
  return p.failed_at == INT64_MAX || blame_point(arena, &p, error);
}
