#include "sim/study/explore/advice.h"

#include "model/base/text.h"
#include "sim/study/catalog.h"
#include "sim/study/explore/preparation.h"
#include "sim/study/plot/axis.h"

#include <inttypes.h>

enum { SHORTEST_SEQ = 128, MOST_DOUBLINGS = 10 };

typedef struct {
  tr_arena *arena;
  const tr_layout_problem *problem;
  tr_notes *advice;
  tr_error *failure; /* its status stays TR_OK unless a trial failed */
} adviser;

/* Pins the choices whose other values could only need more memory, which makes a trial quick. */
static void be_frugal(tr_row *row) {
  if (!tr_has(row, TR_RECOMPUTE))
    tr_set_text(row, TR_RECOMPUTE, "full");
  if (!tr_has(row, TR_TP_OVERLAP))
    tr_set_text(row, TR_TP_OVERLAP, "serial");
}

/* Gives the remedy, and returns true, if some layout of the changed problem fits. */
static bool try_remedy(const adviser *a, tr_layout_problem changed, const char *remedy) {
  tr_estimates found;
  tr_error error = {0};
  changed.store = NULL;
  if (!tr_pin_implied(a->arena, &changed, &error))
    return false;
  be_frugal(&changed.question.row);
  tr_arena *scratch = tr_arena_new(a->arena);
  bool answered = tr_estimate_layouts(scratch, &changed, 1, TR_FIND_A_FIT, &found, &error);
  bool helps = answered && found.ranked.items[0].fits;
  if (!answered && error.status == TR_FAILED)
    *a->failure = error;
  if (helps)
    *TR_PUSH(a->arena, a->advice) = remedy;
  tr_arena_free(scratch);
  return helps;
}

static void try_unpinning(const adviser *a) {
  const tr_row *row = &a->problem->question.row;
  tr_layout_problem free_of_all = *a->problem;
  int64_t pins = 0, before = a->advice->count;
  for (int axis = 0; axis <= TR_LAYOUT_AXES; axis++) {
    tr_field_id field = axis < TR_LAYOUT_AXES ? tr_layout_axis(axis) : TR_DP;
    if (!tr_has(row, field))
      continue;
    tr_layout_problem changed = *a->problem;
    changed.question.row.values[field] = free_of_all.question.row.values[field] = (tr_value){0};
    pins++;
    try_remedy(a, changed,
               tr_format(a->arena, "a free choice of %s, which is pinned to %s",
                         tr_fields[field].name,
                         tr_format_value(a->arena, field, row->values[field])));
  }
  if (pins > 1 && a->advice->count == before)
    try_remedy(a, free_of_all, "a free choice of all the fields that are pinned");
}

static void try_other_software(const adviser *a) {
  tr_layout_problem changed = *a->problem;
  tr_error ignored; /* it is built in */
  if (a->problem->framework &&
      (changed.question.framework =
           tr_catalog_framework(tr_catalog_new(a->arena), TR_DEFAULT_FRAMEWORK, &ignored)) &&
      tr_find_runners(a->arena, &changed, &ignored))
    try_remedy(a, changed,
               tr_format(a->arena, "a layout that %s cannot run: --framework " TR_DEFAULT_FRAMEWORK,
                         tr_framework_title(a->problem->framework)));
  changed = *a->problem;
  tr_set_text(&changed.question.row, TR_ATTENTION, "flash");
  if (tr_is(&a->problem->question.row, TR_ATTENTION, "unfused"))
    try_remedy(a, changed, "flash attention: --attention flash");
}

/* More ranks may need a larger batch too, since each replica takes a sequence at least. */
static void try_more_ranks(const adviser *a) {
  const tr_row *row = &a->problem->question.row;
  for (int doublings = 1; doublings <= MOST_DOUBLINGS; doublings++) {
    int64_t ranks = tr_integer(row, TR_RANKS) << doublings;
    int64_t batch = tr_integer(row, TR_GLOBAL_BATCH) << doublings;
    const char *remedy = tr_format(a->arena, "more ranks: --ranks %" PRId64, ranks);
    tr_layout_problem changed = *a->problem;
    tr_set_integer(&changed.question.row, TR_RANKS, ranks);
    if (ranks > tr_fields[TR_RANKS].most || try_remedy(a, changed, remedy))
      return;
    tr_set_integer(&changed.question.row, TR_GLOBAL_BATCH, batch);
    if (batch <= tr_fields[TR_GLOBAL_BATCH].most &&
        try_remedy(a, changed, tr_format(a->arena, "%s --global-batch %" PRId64, remedy, batch)))
      return;
  }
}

static void try_shorter_sequences(const adviser *a) {
  tr_layout_problem changed = *a->problem;
  for (int64_t seq = tr_integer(&changed.question.row, TR_SEQ) / 2; seq >= SHORTEST_SEQ; seq /= 2) {
    tr_set_integer(&changed.question.row, TR_SEQ, seq);
    if (try_remedy(a, changed, tr_format(a->arena, "shorter sequences: --seq %" PRId64, seq)))
      return;
  }
}

bool tr_advise(tr_arena *arena, const tr_layout_problem *problem, const tr_row *closest,
               tr_notes *advice, tr_error *error) {
  *error = (tr_error){0};
  adviser a = {arena, problem, advice, error};
  try_unpinning(&a);
  try_other_software(&a);
  try_more_ranks(&a);
  try_shorter_sequences(&a);
  *TR_PUSH(arena, advice) =
      tr_format(arena, "about %s more memory on each chip",
                tr_amount(arena, -(double)tr_integer(closest, TR_HEADROOM_BYTES), "bytes", 3));
  return error->status == TR_OK;
}
