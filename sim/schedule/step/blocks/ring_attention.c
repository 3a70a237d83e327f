#include "sim/schedule/step/blocks/ring_attention.h"

#include "model/base/invariant.h"
#include "sim/schedule/action_list.h"

#include <assert.h>
#include <math.h>

enum { Q, KV, OUT, KV_GRADIENT }; /* a kernel's operands */

static void meet_forward(const tr_kernel *kernel, tr_kernel_io *io) {
  (void)kernel;
  io->add(io, OUT, 0, 0, io->load(io, Q, 0, 0) * io->load(io, KV, 0, 0));
}

static void meet_backward(const tr_kernel *kernel, tr_kernel_io *io) {
  (void)kernel;
  io->add(io, OUT, 0, 0, io->load(io, KV, 0, 0));
  io->store(io, KV_GRADIENT, 0, 0, io->load(io, Q, 0, 0) * io->load(io, KV, 0, 0));
}

double tr_ring_block_bytes(const tr_attention *own) {
  return (double)(own->batch * own->kv_heads * (own->head_dim + own->v_head_dim)) *
         (double)own->keys * (double)tr_dtype_bytes(own->dtype);
}

typedef struct {
  tr_attention own;
  double imbalance;
} ring_spec;

typedef struct {
  tr_action_list *list;
  const tr_attention *own;
  double imbalance;
  const tr_callee *shift;
  int blocks[2], gradients[2]; /* the buffers of even and odd steps */
} ring;

static tr_kernel step_kernel(const ring *r, bool on_own_block) {
  tr_kernel kernel = {TR_KERNEL_ATTENTION, "ring attention", TR_ATTENTION_TIME,
                      .attention = *r->own,
                      .routine = r->own->backward ? meet_backward : meet_forward};
  if (!on_own_block) {
    kernel.attention.causal = false;
    kernel.attention.keys = llround((double)r->own->keys * (1 + r->imbalance) / 2);
  }
  return kernel;
}

/* Three trips over so many bytes. */
static tr_kernel merge_kernel(double bytes, bool adds) {
  return (tr_kernel){TR_KERNEL_STAGING, "merge", TR_ATTENTION_TIME, .bytes = llround(3 * bytes),
                     .routine = adds ? tr_sum_routine : NULL};
}

static double query_bytes(const tr_attention *own, int64_t width) {
  return (double)(own->batch * own->heads * width) * (double)own->queries *
         (double)tr_dtype_bytes(own->dtype);
}

static void shift(const ring *r, int from, int to) {
  tr_enqueue_call(r->list, TR_SIDE, r->shift, TR_WITH({from}, {to}));
}

static void write_forward_step(const ring *r, int step) {
  int block = r->blocks[step % 2];
  if (step + 1 < r->list->plan.ranks)
    shift(r, block, r->blocks[(step + 1) % 2]);
  tr_enqueue_kernel(r->list, step_kernel(r, step == 0),
                    TR_WITH({TR_RING_Q}, {block}, {TR_RING_OUT}));
  if (step)
    tr_enqueue_kernel(r->list, merge_kernel(query_bytes(r->own, r->own->v_head_dim), false), NULL,
                      0);
  tr_wait_for_other_stream(r->list, TR_MAIN);
}

static void write_backward_step(const ring *r, int step, int arrived) {
  bool is_last = step + 1 == r->list->plan.ranks;
  int block = r->blocks[step % 2],
      gradient = is_last ? TR_RING_KV_GRADIENT : r->gradients[step % 2];
  if (!is_last)
    shift(r, block, r->blocks[(step + 1) % 2]);
  if (step)
    shift(r, r->gradients[(step + 1) % 2], arrived);
  tr_enqueue_kernel(r->list, step_kernel(r, is_last),
                    TR_WITH({TR_RING_Q}, {block}, {TR_RING_OUT}, {gradient}));
  tr_wait_for_other_stream(r->list, TR_MAIN);
  double merged_bytes = query_bytes(r->own, r->own->head_dim) + tr_ring_block_bytes(r->own);
  if (step)
    tr_enqueue_kernel(r->list, merge_kernel(merged_bytes, true), TR_WITH({arrived}, {gradient}));
}

static const tr_plan *plan_ring(tr_site site, const void *spec, tr_error *error) {
  static const char *const names[] = {"queries", "keys", "output", "keys' gradient"};
  TR_ASSERT_ROWS(names, TR_RING_KV_GRADIENT);
  const ring_spec *asked = spec;
  ring r = {tr_action_list_new(site, "ring attention"), &asked->own, asked->imbalance};
  tr_plan *plan = &r.list->plan;
  for (int i = 0; i < TR_COUNT(names); i++)
    tr_add_argument(plan, (tr_buffer){names[i], 1, 1});
  r.blocks[0] = TR_RING_KV;
  r.blocks[1] = tr_add_scratch(plan, (tr_buffer){"next keys", 1, 1});
  for (int i = 0; i < 2; i++)
    r.gradients[i] = tr_add_scratch(plan, (tr_buffer){"partial gradient", 1, 1});
  int arrived = tr_add_scratch(plan, (tr_buffer){"arrived gradient", 1, 1});
  r.shift =
      tr_add_collective(site, plan, (tr_group){1, plan->ranks},
                        tr_step_collective(TR_SENDRECV, 1, tr_ring_block_bytes(r.own)), error);
  for (int step = 0; r.shift && step < plan->ranks; step++) {
    tr_wait_for_other_stream(r.list, TR_SIDE);
    if (r.own->backward)
      write_backward_step(&r, step, arrived);
    else
      write_forward_step(&r, step);
  }
  return r.shift ? plan : NULL;
}

tr_step_task tr_ring_attention_task(tr_arena *arena, tr_group ring_group, const tr_attention *own,
                                    double imbalance) {
  assert(ring_group.size > 1 && own->queries == own->keys);
  ring_spec spec = {*own, imbalance};
  return tr_plan_task(arena, (tr_step_task){NULL, plan_ring, &spec, sizeof spec, ring_group,
                                            TR_ATTENTION_TIME, TR_CONTEXT_TRAFFIC_TIME});
}

bool tr_is_ring_attention(const tr_step_task *task) {
  return task->planner == plan_ring;
}
