/* Sets a run beside its prediction, and finds what would make it faster. docs/diagnose.md has the
 * rules. */
#pragma once

#include "model/base/integer.h"
#include "sim/study/explore/problem.h"
#include "sim/study/import/trace/profile.h"

typedef struct {
  /* Its question has the machine, and is the run's step unless it has no op. */
  tr_layout_problem problem;
  double measured_us;     /* of a step; or 0 */
  int64_t peak_bytes;     /* what the allocator handed out; or 0 */
  int64_t reserved_bytes; /* what it held; or 0 */
  bool ran_out_of_memory;
  const tr_profile *profile; /* or NULL */
} tr_observed_run;

typedef struct {
  tr_row asked, answer;
  double gain_pct; /* in steps a second, over the run's own prediction */
  const char *flags;
  bool is_single; /* one choice, with what must follow it; else the best layout */
} tr_change;

typedef struct {
  const char *name;
  double measured_us, predicted_us;
} tr_compared_kind;

/* The times are of one call. */
typedef struct {
  const tr_profile_entry *entry;
  const char *shape;
  double measured_us, predicted_us;
  double lost_us; /* by all its calls on one rank; below 0 if they gain */
} tr_compared_kernel;

typedef struct {
  const tr_observed_run *run;
  tr_row asked;               /* the run's step, with every choice spelt out */
  tr_row answer;              /* both are empty without a step */
  TR_LIST(tr_change) changes; /* the best first */
  /* With a trace: of a step if there is one, else of the kernels that have a prediction. */
  TR_LIST(tr_compared_kind) kinds;
  TR_LIST(tr_compared_kernel) kernels; /* those that lose the most first */
  const tr_activity *late;             /* the rank that the others wait for, or NULL */
  tr_notes findings, measurements;     /* sentences: what is so, and what to measure next */
} tr_diagnosis;

bool tr_diagnose(tr_arena *arena, const tr_observed_run *run, tr_diagnosis *found, tr_error *error);

static inline bool tr_has_step(const tr_diagnosis *found) {
  return tr_has(&found->answer, TR_OP);
}

/* What the run is predicted to need of a chip's memory: its peak, and the reserve beside it. */
static inline int64_t tr_needed_bytes(const tr_diagnosis *found) {
  return (int64_t)found->run->problem.question.machine->chip.memory_bytes -
         tr_integer(&found->answer, TR_HEADROOM_BYTES);
}

/* "tp 2, recompute none" */
const char *tr_change_words(tr_arena *arena, const tr_diagnosis *found, const tr_change *change);

/* Does the change give this field another value, or take its value away? */
bool tr_changes_field(const tr_diagnosis *found, const tr_change *change, tr_field_id field);

/* ---- Shared by the files of this folder */

/* Answers a row on the run's machine, with strings that last as long as the arena. */
bool tr_ask_on_run_machine(tr_arena *arena, const tr_observed_run *run, const tr_row *asked,
                           tr_row *answer, tr_error *error);

bool tr_find_changes(tr_arena *arena, tr_diagnosis *found, tr_error *error);

/* Sorts the changes by their gain, and drops those that only add to a better one. */
void tr_rank_changes(tr_diagnosis *found);

/* How the launch of one answered layout differs from another's; NULL if none can be printed. */
const char *tr_changed_flags(tr_arena *arena, const tr_layout_problem *problem, const tr_row *from,
                             const tr_row *to);

bool tr_compare_trace(tr_arena *arena, tr_diagnosis *found, tr_error *error);

/* The time of a rank's own kernels, its traffic aside. */
double tr_kernels_us(const tr_activity *rank);

void tr_state_findings(tr_arena *arena, tr_diagnosis *found);
void tr_suggest_measurements(tr_arena *arena, tr_diagnosis *found);

/* Above 0 if the run takes longer than the model's error explains; below 0 if less; else 0. */
int tr_compare_with_interval(const tr_diagnosis *found);

const char *tr_time_words(tr_arena *arena, double time_us);
