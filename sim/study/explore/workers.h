/* The threads of an exploration. They share out a list of independent jobs. */
#pragma once

#include "sim/study/explore/problem.h"

/* What one thread has to itself. */
typedef struct {
  tr_arena *arena;           /* for what its jobs hand back, until the next list is run */
  tr_layout_problem problem; /* with a workspace of its own */
} tr_worker;

typedef struct tr_workers tr_workers;

/* Runs `work` with as many workers as the problem has threads, and frees them whatever happens. */
bool tr_with_workers(tr_arena *arena, const tr_layout_problem *problem,
                     bool (*work)(void *context, tr_workers *workers, tr_error *error),
                     void *context, tr_error *error);

typedef struct {
  int count, most_threads;
  bool (*run)(void *context, tr_worker *worker, int job, tr_error *error);
  /* Jobs of one group go to one worker, unless others are idle, since they reuse its memos. */
  int (*group_of)(void *context, int job);
  void (*watch)(void *context); /* as in tr_threaded_work */
  void *context;
} tr_jobs;

/* Fails with the error of the first job that does. */
bool tr_run_jobs(tr_workers *workers, tr_jobs jobs, tr_error *error);

/* A copy of an answer that outlasts the next question. */
tr_row *tr_keep_row(tr_arena *arena, const tr_row *answer);
