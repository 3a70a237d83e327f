/* What a search is asked, and a layout as it rates one. */
#pragma once

#include "sim/ops/launch/launcher.h"
#include "sim/study/explore/layouts.h"
#include "sim/study/store/store.h"

/* Of a longer task, as tr_begin_part takes it. */
typedef struct {
  double done, size, total;
} tr_task_part;

typedef struct {
  tr_question question;          /* a step, with its files attached; an axis it gives is pinned */
  const tr_framework *framework; /* whose limits bind the search, or NULL */
  const tr_setting *settings;    /* those that made the question's machine */
  int setting_count;
  tr_workspace *workspace;
  int threads;       /* 0 for one on each core */
  tr_task_part part; /* its own of the caller's task; if that is zero, it begins tasks itself */
  tr_store *store;   /* gets every answer; or NULL */
  /* Those whose commands are printed: the question's framework, or the ones that it suggests. */
  TR_LIST(const tr_framework *) runners;
} tr_layout_problem;

/* Sets `framework` and `runners` by the question's framework. */
bool tr_find_runners(tr_arena *arena, tr_layout_problem *problem, tr_error *error);

/* By an answer, or by bounds on all the layouts of a branch. */
typedef struct {
  tr_layout layout;
  double time_us;
  int64_t peak_bytes;
  double events;         /* that its simulation would take, roughly; by an answer only */
  double share;          /* of the whole tree, if siblings are alike; for the progress */
  tr_layout_level level; /* the first that is open */
  int split;             /* the same for the layouts of one split */
  bool is_unrated;       /* it has no bounds yet */
  bool has_close_time;   /* by its fastest recomputation */
  bool is_rough;         /* closer bounds are to be had */
  bool fits, tight;
  bool runnable; /* by some framework */
} tr_rated_layout;

static inline bool tr_is_safe(const tr_rated_layout *layout) {
  return layout->fits && !layout->tight;
}

/* What decides a tie, as bits: the greater merit wins. A layout that does not fit has none. */
enum { TR_IS_RUNNABLE = 1, TR_IS_SAFE = 2, TR_MERITS = 4 };

static inline unsigned tr_merit(const tr_rated_layout *layout) {
  return (layout->fits && layout->runnable ? TR_IS_RUNNABLE : 0U) |
         (tr_is_safe(layout) ? TR_IS_SAFE : 0U);
}

static inline bool tr_has_merit(const tr_rated_layout *layout, unsigned merit) {
  return (tr_merit(layout) & merit) == merit;
}

typedef TR_LIST(tr_rated_layout) tr_rated_layouts;

/* Those that fit come first, the fastest first; then the rest, the smallest first. */
int tr_compare_rated_layouts(const void *left, const void *right);

/* Is there a framework, of those that the problem allows, with no objection to the row? */
bool tr_is_runnable(const tr_layout_problem *problem, const tr_row *row);

/* The first of the runners that has a command and can run an answer's layout, or NULL. */
const tr_framework *tr_first_runner(const tr_layout_problem *problem, const tr_row *answer);

/* It asks for the estimate. */
tr_question tr_layout_question(const tr_layout_problem *problem, const tr_layout *layout);

void tr_rate_by_answer(const tr_row *answer, tr_rated_layout *candidate);

/* That a simulation of the answer's layout would take, roughly. */
double tr_count_events(const tr_machine *machine, const tr_row *answer);

/* For a problem that has a store. */
bool tr_store_answer(const tr_layout_problem *problem, const tr_question *question,
                     const tr_row *answer, tr_error *error);
