/* Records the plan's history, then replays its events on numbers. */
#include "sim/verify/proof.h"

#include "model/base/text.h"
#include "sim/verify/memory.h"

#include <assert.h>
#include <math.h>

typedef struct {
  tr_region region;
  tr_matrix values;
} content;

typedef TR_LIST(content) contents;

struct tr_proof {
  tr_arena *arena;
  const tr_plan *plan;
  contents *given, *expected; /* by rank */
};

typedef struct {
  tr_kernel_io io;
  tr_view operands[TR_MAX_OPERANDS];
  double stray; /* stands in for a cell beyond an operand */
  tr_memory memory;
  const char *wrong_cell; /* the first; a race explains more, so the replay goes on */
} replay;

tr_proof *tr_proof_new(tr_arena *arena, const tr_plan *plan) {
  tr_proof *proof = TR_NEW(arena, tr_proof);
  *proof = (tr_proof){arena, plan, TR_ARRAY(arena, contents, plan->ranks),
                      TR_ARRAY(arena, contents, plan->ranks)};
  return proof;
}

static void add_content(tr_proof *proof, contents *to, int buffer, int64_t row, tr_matrix values) {
  tr_matrix copy = tr_zero_matrix(proof->arena, values.rows, values.cols);
  tr_matrix_add(copy, values);
  *TR_PUSH(proof->arena, to) = (content){{buffer, row, 0, values.rows, values.cols}, copy};
}

void tr_proof_give(tr_proof *proof, int rank, int buffer, int64_t row, tr_matrix values) {
  assert(rank >= 0 && rank < proof->plan->ranks);
  add_content(proof, &proof->given[rank], buffer, row, values);
}

void tr_proof_expect(tr_proof *proof, int rank, int buffer, int64_t row, tr_matrix values) {
  assert(rank >= 0 && rank < proof->plan->ranks);
  add_content(proof, &proof->expected[rank], buffer, row, values);
}

static double *reach(tr_kernel_io *io, int operand, int64_t row, int64_t col, tr_access_kind kind) {
  replay *r = (replay *)io;
  if (operand >= 0 && operand < io->count && row >= 0 && row < io->rows[operand] && col >= 0 &&
      col < io->cols[operand])
    return tr_memory_access(&r->memory, &r->operands[operand], row, col, kind);
  if (!r->memory.faulty)
    tr_memory_fault(&r->memory, tr_format(io->scratch, "is out of bounds in operand %d", operand));
  return &r->stray;
}

static double load(tr_kernel_io *io, int operand, int64_t row, int64_t col) {
  return *reach(io, operand, row, col, TR_READS);
}

static void store(tr_kernel_io *io, int operand, int64_t row, int64_t col, double value) {
  *reach(io, operand, row, col, TR_WRITES) = value;
}

static void add(tr_kernel_io *io, int operand, int64_t row, int64_t col, double value) {
  *reach(io, operand, row, col, TR_ADDS) += value;
}

static bool open_operands(replay *r, const tr_history_event *event) {
  tr_arena_reset(r->io.scratch);
  r->io.count = event->operand_count;
  for (int i = 0; i < event->operand_count; i++) {
    const tr_rank_call *holder = event->kind == TR_PUT_EVENT && i == 1 ? event->other : event->call;
    if (!tr_memory_view(&r->memory, holder, event->operands[i], &r->operands[i]))
      return false;
    r->io.rows[i] = event->operands[i].rows;
    r->io.cols[i] = event->operands[i].cols;
  }
  return true;
}

static void put(replay *r, const tr_history_event *event) {
  if (r->io.rows[0] != r->io.rows[1] || r->io.cols[0] != r->io.cols[1])
    tr_memory_fault(&r->memory, "has a source and a destination of different shapes");
  else
    (event->accumulate ? tr_sum_routine : tr_copy_routine)(NULL, &r->io);
}

static void fill(replay *r, const tr_view *view, tr_matrix values) {
  for (int64_t row = 0; row < values.rows; row++)
    for (int64_t col = 0; col < values.cols; col++)
      *tr_memory_access(&r->memory, view, row, col, TR_WRITES) = *tr_cell(values, row, col);
}

static void compare(replay *r, const tr_view *view, tr_matrix values) {
  tr_arena *arena = r->memory.history->arena;
  for (int64_t row = 0; row < values.rows; row++)
    for (int64_t col = 0; col < values.cols; col++) {
      double got = *tr_memory_access(&r->memory, view, row, col, TR_READS);
      if (got != *tr_cell(values, row, col) && !r->wrong_cell)
        r->wrong_cell =
            tr_format(arena, "%s should be %.17g, but %s", tr_describe_cell(arena, view, row, col),
                      *tr_cell(values, row, col),
                      isnan(got) ? "it comes from a cell that nobody wrote"
                                 : tr_format(arena, "it is %.17g", got));
    }
}

static void apply(replay *r, const tr_rank_call *root, const contents *by_rank,
                  void (*operation)(replay *, const tr_view *, tr_matrix)) {
  const contents *own = &by_rank[root->rank];
  tr_view view;
  for (int64_t i = 0; i < own->count; i++)
    if (tr_memory_view(&r->memory, root, own->items[i].region, &view))
      operation(r, &view, own->items[i].values);
}

static void replay_event(replay *r, const tr_proof *proof, tr_history_event *event) {
  r->memory.event = event;
  switch (event->kind) {
  case TR_ENTRY_EVENT:
    if (tr_memory_bind(&r->memory, event->other) && !event->call)
      apply(r, event->other, proof->given, fill);
    break;
  case TR_RETURN_EVENT:
    if (!event->call)
      apply(r, event->other, proof->expected, compare);
    break;
  case TR_KERNEL_EVENT:
    if (open_operands(r, event) && event->kernel->routine)
      event->kernel->routine(event->kernel, &r->io);
    break;
  case TR_PUT_EVENT:
    if (event->operand_count && open_operands(r, event))
      put(r, event);
    break;
  case TR_WAIT_EVENT:
    break;
  }
}

static bool replay_history(const tr_proof *proof, tr_history *history, tr_error *error) {
  replay r = {{tr_arena_new(history->arena), .load = load, .store = store, .add = add},
              .memory = {history, .error = error}};
  for (int64_t i = 0; i < history->events.count && !r.memory.faulty; i++)
    replay_event(&r, proof, history->events.items[i]);
  return !r.memory.faulty && (!r.wrong_cell || tr_fail(error, "%s", r.wrong_cell));
}

bool tr_prove(tr_proof *proof, tr_error *error) {
  tr_arena *arena = tr_arena_new(proof->arena);
  tr_history history;
  bool proved = tr_record_history(arena, proof->plan, &history, error) &&
                replay_history(proof, &history, error);
  tr_arena_free(arena);
  return proved;
}
