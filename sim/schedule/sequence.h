/* Kernels that run one after the other on one chip, and only take time. */
#pragma once

#include "sim/schedule/site.h"

typedef struct {
  tr_plan plan;
  TR_LIST(tr_kernel) kernels;
  double flops; /* the useful ones, which the builder counts */
} tr_sequence;

tr_sequence *tr_sequence_new(tr_arena *arena, const char *name);

/* Appends the kernel, and adds its time to the estimate. */
void tr_sequence_add(tr_site site, tr_sequence *sequence, tr_kernel kernel);

/* Declares a tensor that it holds throughout. */
void tr_sequence_hold(tr_sequence *sequence, const char *name, double bytes);
