/* The cast of a 16-bit tensor to a narrow type, under a scaling recipe. */
#pragma once

#include "model/base/dtype.h"

typedef struct {
  double elements;
  tr_dtype dtype; /* the narrow one */
  tr_scaling scaling;
  bool both_ways; /* it also writes a transposed copy, for a GEMM that sums along the other axis */
  bool fused;     /* into the tensor's producer, so that nothing is read */
} tr_cast;

/* What one element takes with its share of the scales. */
double tr_scaled_bytes(tr_dtype dtype, tr_scaling scaling);

/* Must the whole tensor be read for its maxima before any of it can be cast? */
bool tr_needs_maximum(const tr_cast *cast);

/* The least that it reads and writes, the pass for the maxima included. */
double tr_cast_bytes(const tr_cast *cast);
