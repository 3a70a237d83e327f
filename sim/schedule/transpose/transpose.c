/* A transpose on one chip. Where cores share a memory it is one kernel, which passes tiles through
 * the cores' own storage so that it both reads and writes whole lines: 2 x bytes / bandwidth. */
#include "sim/schedule/transpose/transpose.h"

#include "sim/schedule/transpose/on_tiles.h"

void tr_transpose_routine(const tr_kernel *kernel, tr_kernel_io *io) {
  (void)kernel;
  int64_t rows = io->cols[TR_RESULT], cols = io->cols[TR_SOURCE];
  for (int64_t row = 0; row < io->rows[TR_SOURCE]; row++)
    for (int64_t col = 0; col < cols; col++)
      io->store(io, TR_RESULT, row / rows * cols + col, row % rows,
                io->load(io, TR_SOURCE, row, col));
}

void tr_add_transpose_arguments(tr_plan *plan, tr_transpose spec) {
  tr_add_argument(plan, (tr_buffer){"source", tr_product(spec.matrices, spec.rows), spec.cols,
                                    spec.element_bytes});
  tr_add_argument(plan, (tr_buffer){"result", tr_product(spec.matrices, spec.cols), spec.rows,
                                    spec.element_bytes});
}

const tr_plan *tr_plan_transpose(tr_site site, tr_transpose spec, tr_error *error) {
  if (tr_site_machine(site)->chip.kind == TR_CHIP_IPU)
    return tr_plan_transpose_on_tiles(site, spec, error);
  tr_transpose_plan *made = TR_NEW(site.arena, tr_transpose_plan);
  tr_start_action_list(&made->list, tr_site_within(site, TR_ALONE), "transpose");
  tr_add_transpose_arguments(&made->plan, spec);
  tr_kernel kernel = {TR_KERNEL_STREAM, "transpose", TR_OTHER_KERNEL_TIME,
                      .bytes = tr_buffer_bytes(&made->plan, 0), .routine = tr_transpose_routine};
  tr_enqueue_kernel(&made->list, kernel, TR_WITH({TR_SOURCE}, {TR_RESULT}));
  return &made->plan;
}

int64_t tr_tile_transpose_cycles(tr_site site, tr_transpose spec) {
  tr_worklist list;
  tr_make_worklist(site.arena, &tr_site_machine(site)->chip.ipu,
                   (tr_matrices){spec.rows, spec.cols, spec.matrices, spec.element_bytes},
                   spec.split, &list);
  return list.cycles;
}
