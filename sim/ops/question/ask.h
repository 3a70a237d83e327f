/* Asking a question. This is all that the layers above need of an op. */
#pragma once

#include "model/base/entries.h"
#include "model/base/node.h"
#include "model/machine/machine.h"
#include "sim/engine/trace.h"
#include "sim/ops/question/field.h"
#include "sim/schedule/step/pipeline/order.h"

/* The row names the machine and the files; the caller has loaded them. */
typedef struct {
  tr_row row;
  const tr_machine *machine;
  const tr_entries *entries;            /* of `matrix` or `pattern` */
  const tr_node *model;                 /* the config.json of `model` */
  const tr_pipeline_order *pipeline;    /* of `pipeline_file` */
  const struct tr_framework *framework; /* of a step: model/machine/framework.h */
} tr_question;

typedef struct {
  bool verify;  /* also run the schedule on real numbers */
  bool trace;   /* keep every span; needs fidelity event */
  bool explain; /* fill the answer's details and notes, which a sweep has no use for */
  const struct tr_custom *custom; /* a schedule to time in place of the op's own, or NULL */
  /* For a search over steps: answer with only lower bounds on the time and the peak memory, which
   * leave these choices of sim/schedule/step/read/bounds.h open. */
  bool bounds;
  unsigned left_open;
  /* For a search that asks each question once, to rank it: the answer gets no evidence and no
   * intervals, and its estimate is not kept. */
  bool only_ranks;
  /* The search tries the even split anyway, so a balanced one that equals it is declined. */
  bool has_even_split;
  /* Unless it is NULL, this follows each run of the engine: its simulated time so far, and the
   * estimate of the whole. */
  void (*report)(void *context, int64_t done_us, int64_t expected_us);
  void *context;
} tr_ask_options;

typedef struct {
  tr_row row; /* the resolved fields, with `machine` as the machine's name; then the answer */
  /* A map of what has no column, such as `alternatives`: a list of maps, fastest first. Keys end
   * in their unit, as the columns' names do. Empty without `explain`. */
  tr_node *details;
  TR_LIST(const char *) notes; /* sentences that the user should read */
  const tr_trace *trace;
  int level; /* the outermost fabric level that the ranks span; -1 for one chip */
} tr_answer;

/* What one thread needs to answer questions: memory, and estimates that it has already worked
 * out. Those are kept by the addresses of machines and frameworks, so forget them after changing
 * or freeing one. */
typedef struct tr_workspace tr_workspace;
tr_workspace *tr_workspace_new(void); /* NULL if memory has run out */
void tr_workspace_forget(tr_workspace *workspace);
void tr_workspace_free(tr_workspace *workspace);

/* Once the flag is set, from any thread, every question fails as interrupted. NULL is never set. */
void tr_workspace_watch(tr_workspace *workspace, const _Atomic bool *stop);

/* A new one for another thread, which watches the same flag. NULL if memory has run out. */
tr_workspace *tr_workspace_beside(const tr_workspace *first);

/* Checks that the op takes the given fields and has the required ones, and fills in the defaults.
 * Two questions that are the same after this have the same answer. */
bool tr_complete(tr_question *question, tr_error *error);

/* Completes a copy of the question and answers it. The answer's strings and details last until
 * the workspace's next question. A question that cannot run gives TR_IMPOSSIBLE. */
bool tr_ask(tr_workspace *workspace, const tr_question *question, tr_ask_options options,
            tr_answer *answer, tr_error *error);

typedef TR_LIST(tr_value) tr_values;

/* What `all` stands for in a sweep: the field's valid values, given the question's other fields.
 * Searches (best, auto) are left out. Refuses a field with no such list, such as m. */
bool tr_all_values(tr_arena *arena, const tr_question *question, tr_field_id field,
                   tr_values *values, tr_error *error);
