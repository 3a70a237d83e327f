/* A job is a question on its way to an answer. An op places the ranks, builds plans, times them
 * and reports the fastest:
 *
 *   tr_job_place(job, error)
 *   tr_job_time(job, plan, &timing, error)     plan = tr_plan_...(tr_job_site(job), ...)
 *   tr_job_report(job, &timing, bound_s)
 *
 * On a torus the op is first asked for an estimate on each mapping, so it needs no code for that.
 */
#pragma once

#include "sim/engine/engine.h"
#include "sim/ops/question/op.h"
#include "sim/schedule/site.h"
#include "sim/verify/proof.h"

struct tr_job {
  tr_arena *arena; /* lasts as long as the answer */
  const tr_question *question;
  const tr_machine *machine;
  tr_ask_options options;
  tr_answer *answer;
  tr_row *row; /* the answer's. It starts as the completed question; the op resolves the rest. */

  tr_map *memo;              /* the machine's; see tr_job_memo */
  const char *mapping;       /* NULL for the most compact */
  int blocks[TR_MAX_BLOCKS]; /* as in tr_placement; an op may set them before tr_job_place */
  tr_cluster cluster;        /* these two are set by tr_job_place */
  tr_group group;
  bool sustained; /* the op sets it before it builds plans */
};

/* Rows for an op's list of fields. The second lets `world` hold several groups of `ranks`. */
// clang-format off
#define TR_PLACEMENT_FIELDS {TR_RANKS_PER_NODE}, {TR_MAPPING}
#define TR_GROUP_FIELDS {TR_RANKS}, {TR_WORLD}, {TR_STRIDE}, {TR_COMM_GROUP}, TR_PLACEMENT_FIELDS
// clang-format on

/* Places the row's ranks, one if the op has no such field. */
bool tr_job_place(tr_job *job, tr_error *error);

static inline tr_site tr_job_site(const tr_job *job) {
  return (tr_site){job->arena,
                   &job->cluster,
                   job->group,
                   job->sustained,
                   .asked_once = job->options.only_ranks,
                   .memo = job->memo};
}

static inline tr_dtype tr_job_dtype(const tr_job *job) {
  return (tr_dtype)tr_choice(job->row, TR_DTYPE);
}

static inline bool tr_job_estimates(const tr_job *job) {
  return tr_is(job->row, TR_FIDELITY, "estimate");
}

static inline bool tr_job_fits(const tr_job *job, int64_t peak_bytes) {
  return (double)peak_bytes <= job->machine->chip.memory_bytes - job->machine->chip.reserve_bytes;
}

typedef struct {
  const tr_plan *plan;
  tr_summary summary;
  int64_t peak_bytes;
  const tr_outcome *outcome; /* NULL for an estimate */
} tr_timing;

/* Times the plan on all the job's groups at once, at the question's fidelity. */
bool tr_job_time(tr_job *job, const tr_plan *plan, tr_timing *timing, tr_error *error);

/* Sets the columns that every answer has, and the trace. The op may then correct any of them. For
 * an estimate the plan may be NULL. */
void tr_job_report(tr_job *job, const tr_timing *timing, double bound_s);

/* Rounded to the picosecond, the engine's own grain, so that no rounding noise is printed. */
double tr_microseconds(double time_s);

/* Adds a sentence for the user, if the answer is to be explained. */
void tr_job_note(tr_job *job, const char *format, ...) TR_PRINTF(2);

/* The site on which to build the plan for a proof: the job's own if its groups have this size. */
bool tr_job_proof_site(tr_job *job, int ranks, tr_site *site, tr_error *error);

/* Runs the proof and sets `verified`. `smaller` is NULL if the proof is of the timed plan itself,
 * and else says what it is of, such as "m=64 n=32 k=16 on 8 ranks". */
bool tr_job_prove(tr_job *job, tr_proof *proof, const char *smaller, tr_error *error);

/* The place of something that is worked out once for this machine, NULL in it at first. Start the
 * key with a tag of your own, and keep the value in tr_job_memo_arena. Both may be forgotten
 * between two questions. */
static inline void **tr_job_memo(tr_job *job, const void *key, size_t size) {
  return tr_map_at(job->memo, key, size);
}

static inline tr_arena *tr_job_memo_arena(const tr_job *job) {
  return job->memo->arena;
}
