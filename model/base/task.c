#include "model/base/task.h"

#include "model/base/watch.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void tr_follow_tasks(tr_arena *arena, tr_task_handler *handler, void *context) {
  struct tr_watch *watch = *tr_arena_watch(arena);
  assert(watch);
  watch->task = (tr_task){handler, context};
}

static tr_task *followed_task(tr_arena *arena) {
  struct tr_watch *watch = *tr_arena_watch(arena);
  return watch && watch->task.handler ? &watch->task : NULL;
}

static tr_task *running_task(tr_arena *arena) {
  tr_task *task = followed_task(arena);
  return task && *task->name ? task : NULL;
}

bool tr_is_followed(tr_arena *arena) {
  return followed_task(arena);
}

void tr_begin_task(tr_arena *arena, const char *format, ...) {
  tr_task *task = followed_task(arena);
  if (!task)
    return;
  tr_end_task(arena);
  *task = (tr_task){task->handler, task->context, .share = NAN, .part_size = 1};
  va_list values;
  va_start(values, format);
  vsnprintf(task->name, sizeof task->name, format, values);
  va_end(values);
  assert(*task->name);
  task->handler(task->context, task->name, task->share);
}

void tr_end_task(tr_arena *arena) {
  tr_task *task = running_task(arena);
  if (!task)
    return;
  *task->name = 0;
  task->handler(task->context, NULL, 1);
}

void tr_begin_part(tr_arena *arena, double done, double size, double total) {
  assert(done >= 0 && size >= 0 && done + size <= total);
  tr_task *task = running_task(arena);
  if (!task)
    return;
  task->part_start = total > 0 ? done / total : NAN;
  task->part_size = total > 0 ? size / total : NAN;
  tr_advance_task(arena, 0, 1);
}

/* fmax passes over a NAN. */
void tr_advance_task(void *arena, int64_t done, int64_t total) {
  tr_task *task = running_task(arena);
  if (!task)
    return;
  double of_part = total > 0 ? fmin((double)done / (double)total, 1) : NAN;
  task->share = fmax(task->share, task->part_start + of_part * task->part_size);
  task->handler(task->context, task->name, task->share);
}
