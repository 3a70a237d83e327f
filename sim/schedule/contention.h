/* What a kernel loses to a transfer beside it, in closed form. The transfer holds some of the
 * chip's SMs and takes memory bandwidth, and the kernel is priced with what is left, as the engine
 * prices it. A step needs the same for whole layers, before their neighbours are known, and
 * tabulates it: see step/work.h. */
#pragma once

#include "sim/schedule/estimate.h"

#include <math.h>

/* A transfer or a collective, as the work beside it feels it. */
typedef struct {
  tr_summary summary;
  int64_t units; /* of the chip, that it holds */
} tr_neighbour;

tr_neighbour tr_neighbour_of(tr_site site, const tr_plan *collective);

/* Work that would take `slowed_s` beside a neighbour, where it takes `alone_s` by itself, loses
 * this much if the neighbour ends after `shared_s`. */
static inline double tr_time_lost_s(double alone_s, double slowed_s, double shared_s) {
  return (slowed_s - alone_s) * fmin(shared_s / slowed_s, 1);
}

/* The compute time that the kernel loses if it starts when the neighbour has `left_s` to go. Only
 * a GPU's kernels lose any, and NULL loses none. */
tr_summary tr_kernel_loss(tr_site site, const tr_kernel *kernel, tr_neighbour neighbour,
                          double left_s);
