/* A transpose over P ranks. Each transposes its rows of all the matrices as one matrix, which puts
 * what each peer needs in one block. An all-to-all delivers the blocks, and a copy sets them side
 * by side. Costs the three in sequence. */
#include "sim/schedule/transpose/transpose.h"

#include <inttypes.h>

enum { SENT = TR_RESULT + 1, RECEIVED }; /* the scratch */

typedef struct {
  tr_transpose_plan base;
  tr_transpose spec;
} sharded;

static void unpack(const tr_kernel *kernel, tr_kernel_io *io) {
  const sharded *self = kernel->data;
  int ranks = self->base.plan.ranks;
  int64_t height = tr_ceil_div(self->spec.cols, ranks), width = tr_ceil_div(self->spec.rows, ranks);
  for (int peer = 0; peer < ranks; peer++) {
    tr_piece cols = tr_cut(self->spec.rows, ranks, peer);
    for (int64_t row = 0; row < io->rows[1]; row++)
      for (int64_t j = 0; j < cols.size; j++)
        io->store(io, 1, row, cols.start + j,
                  io->load(io, 0, peer * height + row % height, row / height * width + j));
  }
}

static tr_kernel unpack_kernel(const sharded *self, tr_transpose own) {
  tr_kernel kernel = tr_copy_kernel(tr_transpose_elements(own) * own.element_bytes);
  kernel.name = "unpack";
  kernel.routine = unpack;
  kernel.data = self;
  return kernel;
}

static void add_buffers(sharded *self, tr_transpose own) {
  tr_plan *plan = &self->base.plan;
  tr_transpose spec = self->spec;
  int64_t height = tr_ceil_div(spec.cols, plan->ranks), size = spec.element_bytes;
  tr_add_argument(plan, (tr_buffer){"source", own.rows, own.cols, size});
  tr_add_argument(plan, (tr_buffer){"result", spec.matrices * height, spec.rows, size});
  tr_add_scratch(plan, (tr_buffer){"sent", own.cols, own.rows, size});
  tr_add_scratch(plan, (tr_buffer){"received", plan->ranks * height, own.rows, size});
}

const tr_plan *tr_plan_sharded_transpose(tr_site site, tr_transpose spec, tr_collective transfer,
                                         tr_error *error) {
  int ranks = site.group.size;
  if (ranks == 1)
    return tr_plan_transpose(site, spec, error);
  if (ranks > tr_min(spec.rows, spec.cols)) {
    tr_impossible(error,
                  "ranks: each needs a row and a column of the %" PRId64 " x %" PRId64
                  " matrix; give fewer than %d",
                  spec.rows, spec.cols, ranks);
    return NULL;
  }
  tr_transpose own = spec;
  own.rows = spec.matrices * tr_ceil_div(spec.rows, ranks);
  own.matrices = 1;
  transfer.kind = TR_ALL_TO_ALL;
  transfer.rows = own.cols;
  transfer.cols = own.rows;
  transfer.element_bytes = spec.element_bytes;
  const tr_plan *local = tr_plan_transpose(tr_site_within(site, TR_ALONE), own, error);
  const tr_collective_plan *all_to_all = local ? tr_plan_collective(site, transfer, error) : NULL;
  if (!all_to_all)
    return NULL;

  sharded *self = TR_NEW(site.arena, sharded);
  tr_action_list *list = &self->base.list;
  tr_start_action_list(list, site, "transpose");
  self->base.mapping = ((const tr_transpose_plan *)local)->mapping;
  self->base.all_to_all = all_to_all;
  self->spec = spec;
  add_buffers(self, own);
  tr_enqueue_plan(list, local, TR_WITH({TR_SOURCE}, {SENT}));
  tr_enqueue_plan(list, &all_to_all->plan, TR_WITH({SENT}, {RECEIVED}));
  tr_enqueue_kernel(list, unpack_kernel(self, own), TR_WITH({RECEIVED}, {TR_RESULT}));
  return &list->plan;
}
