/* How a rank's chip spent the steps of a trace. Streams overlap, so the chip is busy for the union
 * of its kernels, and traffic is exposed where no other kernel runs. */
#pragma once

#include "sim/study/import/trace/recording.h"

enum { TR_KEPT_GAPS = 5 };

typedef struct {
  double time_us, at_us;      /* its length, and its start within the span */
  const char *after, *before; /* kernels */
} tr_gap;

typedef struct {
  int rank;
  int steps;                       /* whole ones; 0 if it marks none, and all of it counts */
  double span_us;                  /* from the start of their first kernel to the end of the last */
  double kind_us[TR_KERNEL_KINDS]; /* sums; but of traffic, what is exposed */
  double idle_us;
  tr_gap gaps[TR_KEPT_GAPS]; /* the longest first; then zeros */
  double waited_us;          /* in collectives, for other ranks that were traced */
  double delayed_us;         /* what the others waited for this one, summed over them */
} tr_activity;

/* Of a linked recording; if it has several chips, of the busiest. Names are copied to `arena`. */
tr_activity tr_measure_activity(tr_arena *arena, const tr_recording *recording);

/* Sets `beside_traffic` on the kernels that shared their chip with a collective. */
void tr_mark_overlaps(tr_recording *recording);

/* A kernel's name without its arguments. */
const char *tr_short_kernel_name(tr_arena *arena, const char *name);
