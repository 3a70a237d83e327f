/* What a dense matmul costs on an IPU, and the planner that splits it over the tiles.
 *
 * The matrix unit holds a block of one operand, the weights, while the other streams past as rows:
 * [rows x inputs] [inputs x outputs]. Either of X and W can be the weights. The operands lie evenly
 * over the tiles in use, and the weights are laid out ahead, as a model's are.
 *
 *   regroup                                     each tile lays out its share of the rows
 *   steps x (spread, amp, gather, reduce)       a step makes a part of the outputs
 *
 * A product on a single tile needs none of this but amp and reduce. */
#pragma once

#include "model/machine/ipu.h"
#include "model/program/kernel.h"

typedef struct {
  bool holds_x;                  /* X is the weights, and the columns of W are the rows */
  int64_t rows, inputs, outputs; /* the parts into which each axis is cut across tiles */
  int64_t steps;                 /* and the outputs in time */
  int64_t rounds;                /* products of a batch that share the same tiles */
} tr_tile_split;

/* A phase that is not needed has no cycles. An exchange's do not include its sync. */
typedef struct {
  tr_tile_split split;
  int64_t tiles;                      /* in use */
  int64_t rows, inputs, outputs;      /* of a tile in one step, the last two in whole blocks */
  int64_t row_bytes;                  /* of its rows */
  int64_t temporary_bytes;            /* of all that it needs beside the operands */
  double regroup;                     /* once */
  double spread, amp, gather, reduce; /* in each step */
  double cycles;                      /* in all */
} tr_ipu_gemm;

/* One tile multiplies `rows` by `input_blocks` x `output_blocks` blocks of weights. */
double tr_amp_cycles(const tr_ipu *ipu, tr_amp amp, int64_t rows, int64_t input_blocks,
                     int64_t output_blocks);

tr_ipu_gemm tr_price_ipu_gemm(const tr_ipu *ipu, const tr_gemm *gemm, tr_tile_split split);

/* The fastest split whose temporaries fit beside the operands, and within their share of a tile.
 * If there is none, the limit gives way. The chip must have the type. */
tr_ipu_gemm tr_plan_ipu_gemm(const tr_ipu *ipu, const tr_gemm *gemm);
