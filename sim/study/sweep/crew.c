/* Points pass through a ring, where stored <= ready <= claimed. There is no writer thread: whoever
 * finds a batch due writes it while the others answer on. No transaction stays open across an
 * answer, so a slow point holds up neither a commit nor another sweep in the same file. */
#include "sim/study/sweep/crew.h"

#include "model/base/clock.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "sim/study/sweep/point.h"
#include "sim/study/sweep/walk.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RING_POINTS = 8192, BATCH_POINTS = 1024, HAND_POINTS = 32 };
static const double commit_interval_s = 0.1;

typedef struct {
  tr_task task;
  tr_sweep_point *ring;
  locale_t locale;             /* the caller's, which a new thread does not inherit */
  tr_tally *tally;             /* belongs to the thread that is writing */
  pthread_mutex_t lookup_lock; /* guards task.earlier */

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
} crew;

static tr_sweep_point *point_at(const crew *c, int64_t index) {
  return &c->ring[index % RING_POINTS];
}

/* The earliest failure is the one reported, as on one thread. */
static void fail_at(crew *c, int64_t index, const tr_row *question, const tr_error *error) {
  if (index < c->failed_at) {
    c->failed_at = index;
    c->failure = *error;
    c->failed_row = question ? *question : (tr_row){0};
  }
  pthread_cond_broadcast(&c->changed);
}

/* ---- Claiming */

/* Each N points in a row go one to a shard. The deal starts at a random shard each time, lest one
 * shard get every point of a slow value of the last axis. */
static bool is_in_shard(int64_t point, tr_shard shard) {
  uint64_t count = (uint64_t)shard.count, start = tr_scramble((uint64_t)point / count) % count;
  return (start + (uint64_t)point) % count == (uint64_t)shard.index;
}

static bool walk_to_next(void *context, tr_error *error) {
  crew *c = context;
  const tr_sweep *sweep = c->task.sweep;
  do {
    if (!c->walk)
      c->walk = tr_walk_new(c->walk_arena);
    else if (!tr_walk_step(c->walk, error))
      return false;
    if (c->walk->grid && c->walk->stem < c->walk->grid->stems)
      continue;
    c->grid += c->walk->grid != NULL;
    c->exhausted = c->grid == sweep->grids.count;
    if (!c->exhausted && !tr_walk_start(c->walk, &sweep->grids.items[c->grid], 0, error))
      return false;
  } while (!c->exhausted && !is_in_shard(c->walked++, c->task.options->shard));
  return true;
}

/* For the point about to be claimed, the first of its grid. */
static bool identify_machine(void *context, tr_error *error) {
  crew *c = context;
  tr_variant *variant = &point_at(c, c->claimed)->new_machine;
  tr_arena *scratch = tr_arena_new(c->walk_arena);
  *variant = c->walk->grid->variant;
  const char *file = tr_variant_file(scratch, variant);
  c->task.machine_ids[c->grid] = tr_variant_id(scratch, variant, file);
  variant->file = strdup(file);
  tr_arena_free(scratch);
  return variant->file || tr_fail(error, "out of memory");
}

/* The points that a thread has claimed, which follow each other. */
typedef struct {
  int64_t first;
  int count;
  tr_question questions[HAND_POINTS];
  int64_t machine_ids[HAND_POINTS];
} hand;

/* A simulation may be slow, and so goes alone. Estimates are so quick that threads which took them
 * one by one would spend their time at the lock. */
static void claim(crew *c, hand *h) {
  h->first = c->claimed;
  h->count = 0;
  do {
    tr_error error;
    bool walked = tr_guard(c->walk_arena, walk_to_next, c, &error);
    bool opens_grid = walked && !c->exhausted && !c->task.machine_ids[c->grid];
    if (!walked || (opens_grid && !tr_guard(c->walk_arena, identify_machine, c, &error)))
      fail_at(c, c->claimed, NULL, &error);
    if (c->exhausted || c->failed_at != INT64_MAX)
      return;
    h->questions[h->count] = c->walk->question;
    h->machine_ids[h->count++] = c->task.machine_ids[c->grid];
    point_at(c, c->claimed++)->is_ready = false;
  } while (h->count < HAND_POINTS && c->claimed - c->stored < RING_POINTS &&
           tr_is(&c->walk->question.row, TR_FIDELITY, "estimate"));
}

/* ---- Answering */

static bool look_up(crew *c, tr_sweep_point *point, tr_error *error) {
  point->is_stored = false;
  if (!c->task.earlier)
    return true;
  pthread_mutex_lock(&c->lookup_lock);
  bool read = tr_store_has(c->task.earlier, point->key, &point->is_stored, error);
  pthread_mutex_unlock(&c->lookup_lock);
  return read;
}

static bool answer(crew *c, tr_workspace *workspace, const hand *h, int i, tr_error *error) {
  tr_sweep_point *point = point_at(c, h->first + i);
  return tr_point_identify(point, &h->questions[i], h->machine_ids[i], error) &&
         look_up(c, point, error) &&
         (point->is_stored || tr_point_answer(point, workspace, &h->questions[i], error));
}

/* Comes and goes with the lock held. */
static void answer_next(crew *c, tr_workspace *workspace) {
  hand h;
  claim(c, &h);
  pthread_mutex_unlock(&c->lock);
  tr_error error;
  int answered = 0;
  while (answered < h.count && answer(c, workspace, &h, answered, &error))
    answered++;
  pthread_mutex_lock(&c->lock);
  if (answered < h.count)
    fail_at(c, h.first + answered, &h.questions[answered].row, &error);
  for (int i = 0; i < answered; i++)
    point_at(c, h.first + i)->is_ready = true;
  while (c->ready < c->claimed && point_at(c, c->ready)->is_ready)
    c->ready++;
}

/* ---- Storing */

static bool store_machine(crew *c, tr_variant *variant, tr_error *error) {
  bool stored = tr_store_machine(c->task.store, variant, &(int64_t){0}, error);
  free((char *)variant->file);
  variant->file = NULL;
  return stored;
}

static bool store_points(crew *c, int64_t first, int64_t end, tr_error *error) {
  tr_tally tally = *c->tally; /* counts only once it is committed */
  for (int64_t index = first; index < end; index++) {
    tr_sweep_point *point = point_at(c, index);
    bool added = false;
    if (point->new_machine.file && !store_machine(c, &point->new_machine, error))
      return false;
    if (!point->is_stored &&
        !tr_store_put(c->task.store, point->key, &point->row, point->reason, &added, error))
      return false;
    if (added && point->reason && !tally.infeasible)
      snprintf(tally.first_reason, sizeof tally.first_reason, "%s", point->reason);
    ++*(!added ? &tally.known : point->reason ? &tally.infeasible : &tally.answered);
  }
  if (!tr_store_commit(c->task.store, error))
    return false;
  *c->tally = tally;
  if (c->task.options->report)
    c->task.options->report(c->task.options->context, end);
  return true;
}

/* Comes and goes with the lock held. After a failure nobody writes again. */
static void store_ready(crew *c) {
  int64_t first = c->stored, end = c->ready;
  c->writing = true;
  pthread_mutex_unlock(&c->lock);
  tr_error error;
  bool stored = store_points(c, first, end, &error);
  pthread_mutex_lock(&c->lock);
  if (!stored) {
    fail_at(c, -1, NULL, &error);
    return;
  }
  c->stored = end;
  c->writing = false;
  c->due_s = tr_clock_s() + commit_interval_s;
  pthread_cond_broadcast(&c->changed);
}

/* ---- The threads */

static bool batch_is_due(const crew *c) {
  int64_t waiting = c->ready - c->stored;
  return !c->writing && waiting && (waiting >= BATCH_POINTS || tr_clock_s() >= c->due_s);
}

static bool is_stopped(const crew *c) {
  const atomic_bool *stop = c->task.options->stop;
  return c->exhausted || c->failed_at != INT64_MAX || (stop && *stop);
}

static void *work(void *context) {
  crew *c = context;
  uselocale(c->locale);
  tr_workspace *workspace = tr_workspace_new();
  pthread_mutex_lock(&c->lock);
  if (!workspace)
    fail_at(c, c->claimed, NULL, &(tr_error){TR_FAILED, "out of memory"});
  for (;;) {
    if (batch_is_due(c))
      store_ready(c);
    else if (is_stopped(c))
      break;
    else if (c->claimed - c->stored == RING_POINTS)
      pthread_cond_wait(&c->changed, &c->lock);
    else
      answer_next(c, workspace);
  }
  pthread_cond_broadcast(&c->changed);
  pthread_mutex_unlock(&c->lock);
  if (workspace)
    tr_workspace_free(workspace);
  return NULL;
}

/* The caller is one of the threads. If fewer can be started, the sweep is only slower. */
static void work_on_threads(crew *c, pthread_t *helpers, int wanted) {
  int started = 0;
  while (started < wanted && pthread_create(&helpers[started], NULL, work, c) == 0)
    started++;
  work(c);
  while (started)
    pthread_join(helpers[--started], NULL);
  pthread_mutex_lock(&c->lock);
  if (!c->writing)
    store_ready(c);
  pthread_mutex_unlock(&c->lock);
}

static bool blame_point(tr_arena *arena, const crew *c, tr_error *error) {
  const char *point = "";
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD; field++)
    if (tr_has(&c->failed_row, field))
      point = tr_format(arena, "%s %s=%.40s", point, tr_fields[field].name,
                        tr_format_value(arena, field, c->failed_row.values[field]));
  *error = c->failure;
  return *point && tr_error_at(error, "%s: at%s", c->task.sweep->name, point);
}

bool tr_crew_work(tr_arena *arena, const tr_task *task, tr_tally *tally, tr_error *error) {
  pthread_t *helpers = TR_ARRAY(arena, pthread_t, task->options->threads);
  crew c = {.task = *task,
            .ring = TR_ARRAY(arena, tr_sweep_point, RING_POINTS),
            .locale = uselocale((locale_t)0),
            .tally = tally,
            .lookup_lock = PTHREAD_MUTEX_INITIALIZER,
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .changed = PTHREAD_COND_INITIALIZER,
            .failed_at = INT64_MAX};
  c.walk_arena = tr_arena_new(NULL);
  if (!c.walk_arena)
    return tr_fail(error, "out of memory");
  work_on_threads(&c, helpers, task->options->threads - 1);
  tr_arena_free(c.walk_arena);
  for (int i = 0; i < RING_POINTS; i++) {
    free(c.ring[i].texts);
    free((char *)c.ring[i].new_machine.file);
  }
  tally->finished = c.exhausted && c.failed_at == INT64_MAX;
  return c.failed_at == INT64_MAX || blame_point(arena, &c, error);
}
