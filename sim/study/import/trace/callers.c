/* From a kernel to its operator: the launch has the kernel's correlation, and lies within the
 * operator's interval on its thread. A kernel's "External id" is no shortcut, as older traces fill
 * it with something else. */
#include "model/base/integer.h"
#include "sim/study/import/trace/recording.h"

#include <gsl/gsl_heapsort.h>
#include <stdlib.h>
#include <string.h>

/* How far back an enclosing operator, or a forward one with the same number, is sought. */
enum { REACH = 256 };

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef int comparison(const void *a, const void *b);

/* In place, where qsort would take as much memory again. */
static void sort(void *items, int64_t count, size_t size, comparison *compare) {
  const char *bytes = items;
  int64_t sorted = 1;
  while (sorted < count &&
         compare(bytes + (size_t)(sorted - 1) * size, bytes + (size_t)sorted * size) <= 0)
    sorted++;
  if (sorted < count)
    gsl_heapsort(items, (size_t)count, size, compare);
}

/* The index of the last item that does not come after the key, or -1. */
static int64_t search(const void *items, int64_t count, size_t size, comparison *compare,
                      const void *key) {
  int64_t low = 0;
  while (low < count) {
    int64_t middle = (low + count) / 2;
    if (compare((const char *)items + (size_t)middle * size, key) <= 0)
      low = middle + 1;
    else
      count = middle;
  }
  return low - 1;
}

#define SORT(list, compare) sort((list).items, (list).count, sizeof *(list).items, compare)
#define SEARCH(list, compare, key)                                                                 \
  search((list).items, (list).count, sizeof *(list).items, compare, key)

static int by_correlation(const void *a, const void *b) {
  const tr_traced_launch *x = a, *y = b;
  return ORDER(x->correlation, y->correlation);
}

_Static_assert(!offsetof(tr_traced_kernel, start_ns) && !offsetof(tr_traced_operator, start_ns) &&
                   !offsetof(tr_traced_step, start_ns),
               "by_start serves all three");

static int by_start(const void *a, const void *b) {
  return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

/* An operator comes before those inside it. */
static int by_nesting(const void *a, const void *b) {
  const tr_traced_operator *x = a, *y = b;
  return x->thread != y->thread       ? ORDER(x->thread, y->thread)
         : x->start_ns != y->start_ns ? by_start(a, b)
                                      : ORDER(y->duration_ns, x->duration_ns);
}

static int by_sequence(const void *a, const void *b) {
  const tr_traced_operator *x = a, *y = b;
  return x->sequence != y->sequence ? ORDER(x->sequence, y->sequence) : by_start(a, b);
}

/* The innermost operator, from `index` back, that runs on the thread at that time. */
static int enclosing(const tr_recording *r, int64_t index, unsigned thread, int64_t time_ns) {
  for (int64_t i = index; i >= 0 && i > index - REACH; i--) {
    const tr_traced_operator *op = &r->operators.items[i];
    if (op->thread == thread && time_ns < op->start_ns + (int64_t)op->duration_ns)
      return (int)i;
    if (op->thread != thread || !op->is_nested)
      break;
  }
  return TR_NO_CALLER;
}

/* ---- Operators among themselves */

/* Under sequence parallelism a linear module records its shard of the input, and multiplies all of
 * it. The whole shows in a gather inside the module, or in the gradient of its output. */
static void widen(tr_recording *r, int shape, int64_t rows) {
  tr_work *work = &r->shapes.items[shape].call.work;
  work->m = tr_max(work->m, rows);
}

/* In fp8 or in 16 bits. */
static bool is_of_input(int64_t bytes, const tr_work *linear) {
  return bytes == linear->m * linear->k || bytes == 2 * linear->m * linear->k;
}

static void learn_from_inner(tr_recording *r, tr_traced_operator *outer, tr_traced_operator *op) {
  const tr_call_shape *around = tr_shape_of(r, outer), *inner = tr_shape_of(r, op);
  const tr_work *linear = &around->work, *gather = &inner->work;
  if (inner->form == TR_CALL_COLLECTIVE && around->form == TR_CALL_COLLECTIVE && !gather->ranks)
    op->shape = outer->shape; /* a range knows less than the record round it */
  else if (inner->form != TR_CALL_COLLECTIVE)
    outer->is_wrapper |= around->form != TR_CALL_WEIGHT_GRADIENT;
  else if (around->form == TR_CALL_LINEAR && !around->omission && !inner->omission &&
           strcmp(gather->op, "all_gather") == 0 &&
           is_of_input(gather->bytes / gather->ranks, linear))
    outer->shape =
        tr_shape_index(r,
                       &(tr_call_shape){{linear->op, linear->dtype, linear->m * gather->ranks,
                                         linear->n, linear->k, .trans_b = true},
                                        around->name,
                                        .form = TR_CALL_LINEAR},
                       "");
}

static void nest(tr_recording *r) {
  for (int64_t i = 1; i < r->operators.count; i++) {
    tr_traced_operator *op = &r->operators.items[i];
    int outer = enclosing(r, i - 1, op->thread, op->start_ns);
    op->is_nested = outer >= 0;
    if (outer >= 0)
      learn_from_inner(r, &r->operators.items[outer], op);
  }
}

typedef TR_LIST(tr_traced_operator) operator_list;

/* Each thread numbers its own operators, and those that need no gradient repeat a number. So the
 * forward operator is the latest that suits. */
static int forward_shape(const tr_recording *r, const operator_list *forwards,
                         const tr_traced_operator *op) {
  const tr_call_shape *backward = tr_shape_of(r, op);
  int64_t last = SEARCH(*forwards, by_sequence, op);
  for (int64_t i = last; i >= 0 && i > last - REACH; i--) {
    const tr_traced_operator *earlier = &forwards->items[i];
    const tr_call_shape *forward = tr_shape_of(r, earlier);
    if (earlier->sequence != op->sequence)
      break;
    if (strcmp(forward->name, backward->forward) == 0 &&
        (!forward->work.n || !backward->work.n || forward->work.n == backward->work.n))
      return earlier->shape;
  }
  return -1;
}

static void follow_forward(tr_recording *r, const operator_list *forwards, tr_traced_operator *op) {
  int shape = forward_shape(r, forwards, op);
  if (shape < 0)
    return;
  tr_call_shape backward = *tr_shape_of(r, op);
  if (backward.form != TR_CALL_ATTENTION)
    widen(r, shape, backward.work.m);
  const tr_call_shape *forward = &r->shapes.items[shape].call;
  backward.work = forward->work;
  backward.work.backward = backward.form == TR_CALL_ATTENTION;
  backward.omission = forward->omission;
  op->shape = tr_shape_index(r, &backward, "");
}

static void link_backward_operators(tr_recording *r) {
  tr_arena *scratch = tr_arena_new(r->arena);
  operator_list forwards = {0};
  for (int64_t i = 0; i < r->operators.count; i++) {
    const tr_traced_operator *op = &r->operators.items[i];
    const tr_call_shape *shape = tr_shape_of(r, op);
    if (op->sequence >= 0 && !shape->forward &&
        (shape->form == TR_CALL_LINEAR || shape->form == TR_CALL_ATTENTION))
      *TR_PUSH(scratch, &forwards) = *op;
  }
  SORT(forwards, by_sequence);
  for (int64_t i = 0; i < r->operators.count; i++)
    if (tr_shape_of(r, &r->operators.items[i])->forward)
      follow_forward(r, &forwards, &r->operators.items[i]);
  tr_arena_free(scratch);
}

/* ---- Kernels */

static int step_at(tr_recording *r, int64_t time_ns) {
  int64_t step = SEARCH(r->steps, by_start, &time_ns);
  if (step < 0 || time_ns > r->steps.items[step].end_ns)
    return -1;
  r->steps.items[step].kernels++;
  return (int)step;
}

static void link_kernel(tr_recording *r, tr_traced_kernel *kernel) {
  tr_traced_launch wanted = {.correlation = kernel->correlation};
  int64_t index = SEARCH(r->launches, by_correlation, &wanted);
  const tr_traced_launch *launch = index < 0 ? NULL : &r->launches.items[index];
  if (!launch || launch->correlation != wanted.correlation || wanted.correlation == UINT32_MAX) {
    kernel->caller = TR_UNLAUNCHED;
    kernel->step = -1;
    return;
  }
  tr_traced_operator moment = {launch->start_ns, .thread = launch->thread};
  kernel->step = step_at(r, launch->start_ns);
  kernel->caller = launch->is_graph ? TR_REPLAYED
                                    : enclosing(r, SEARCH(r->operators, by_nesting, &moment),
                                                launch->thread, launch->start_ns);
}

void tr_link_callers(tr_recording *r) {
  SORT(r->launches, by_correlation);
  SORT(r->operators, by_nesting);
  SORT(r->steps, by_start);
  SORT(r->kernels, by_start);
  nest(r);
  for (int64_t i = 0; i < r->kernels.count; i++)
    link_kernel(r, &r->kernels.items[i]);
  free(r->launches.items);
  memset(&r->launches, 0, sizeof r->launches);
  link_backward_operators(r);
}
