#include "sim/schedule/sparse/routines.h"

enum { LEFT, RIGHT, PARTIALS, VISITORS };

void tr_start_routine(const tr_kernel *kernel, tr_kernel_io *io) {
  tr_clear_routine(kernel, io);
  for (int64_t tile = 0; tile < io->rows[1]; tile++)
    io->store(io, 1, tile, 0, (double)tile);
}

void tr_shift_routine(const tr_kernel *kernel, tr_kernel_io *io) {
  const tr_ring_shift *shift = kernel->data;
  double *before = TR_ARRAY(io->scratch, double, io->rows[0]);
  for (int64_t tile = 0; tile < io->rows[0]; tile++)
    before[tile] = io->load(io, 0, tile, 0);
  for (int64_t tile = 0; tile < io->rows[0]; tile++)
    io->store(io, 0, tr_bucket_after(shift->split, tile, shift->by), 0, before[tile]);
}

/* One tile works on one bucket, for its own columns of the batch. */
static void work(const tr_sparse_task *task, tr_kernel_io *io, int64_t tile, int64_t bucket,
                 tr_bucket_cells *weights) {
  const tr_sparse_layout *layout = &task->buckets->layout;
  tr_xyz split = layout->choice.split, at = tr_bucket_place(split, tile);
  int64_t batch = layout->per_tile.z * layout->grain.z;
  tr_unpack_bucket(io->scratch, task->buckets, bucket, tile / split.z, weights);
  for (int64_t i = 0; i < weights->count; i++) {
    tr_bucket_cell w = weights->items[i];
    double value = task->pass == TR_GRAD_W ? 0 : io->load(io, LEFT, bucket, w.slot);
    for (int64_t z = at.z * batch; z < (at.z + 1) * batch; z++)
      if (task->pass == TR_FORWARD)
        io->add(io, PARTIALS, at.y * (io->rows[PARTIALS] / split.y) + w.row, z,
                value * io->load(io, RIGHT, w.col, z));
      else if (task->pass == TR_GRAD_A)
        io->add(io, PARTIALS, at.x * (io->rows[PARTIALS] / split.x) + w.col, z,
                value * io->load(io, RIGHT, w.row, z));
      else
        io->add(io, PARTIALS, bucket, w.slot,
                io->load(io, LEFT, w.row, z) * io->load(io, RIGHT, w.col, z));
  }
}

void tr_distribution_routine(const tr_kernel *kernel, tr_kernel_io *io) {
  const tr_sparse_task *task = kernel->data;
  int64_t ring = task->buckets->layout.choice.split.z;
  tr_bucket_cells weights = {0};
  for (int64_t tile = 0; tile < task->buckets->count; tile++)
    for (int64_t z = 0; z < ring; z++)
      work(task, io, tile, tile / ring * ring + z, &weights);
}

void tr_one_bucket_routine(const tr_kernel *kernel, tr_kernel_io *io) {
  tr_bucket_cells weights = {0};
  for (int64_t tile = 0; tile < io->rows[VISITORS]; tile++)
    work(kernel->data, io, tile, (int64_t)io->load(io, VISITORS, tile, 0), &weights);
}
