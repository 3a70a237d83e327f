/* The parameters of a chip of tiles, each with its own memory and workers. ipu.c explains each,
 * and docs/tiles.md and sparse.md give their formulas. Cycles are those of the tile's clock. */
#pragma once

#include "model/base/dtype.h"

#include <stdbool.h>

enum { TR_MAX_WORKERS = 64 };

/* The outputs that the matrix unit (AMP) computes at once, by input and partials type. */
typedef struct {
  int fp16, fp16_to_fp32, fp32, fp8; /* 0 if it lacks the type */
} tr_amp_units;

typedef struct {
  int block_8bit, block_16bit; /* the side of a fast kernel's block, by element width */
  bool scaled_pointers;
} tr_ipu_transposes;

typedef struct {
  double exchange_cycles, regroup_cycles_per_byte, fp32_pass_cycles;
} tr_ipu_gemm_fit;

/* What PopSparse's programs cost beyond the cycle counts of its planner. */
typedef struct {
  int control_cycles;
  double regroup_cycles_per_byte, cycles_per_row;
} tr_ipu_sparse_costs;

typedef struct {
  int tiles;
  int workers; /* on a tile; they issue in turn, so a worker's cycle lasts this many */
  double clock_hz;
  double tile_bytes, temporary_share;
  int memory_bytes_per_cycle, exchange_bytes_per_cycle; /* of one tile */
  bool shared_bus;
  int sync_cycles;
  tr_amp_units amp;
  tr_ipu_transposes transpose;
  tr_ipu_gemm_fit gemm;
  tr_ipu_sparse_costs sparse;
} tr_ipu;

/* The AMP holds `inputs` x `outputs` weights while rows stream past. */
typedef struct {
  int inputs, outputs; /* no outputs if the chip lacks the type */
  int row_cycles;
  int input_bytes, partial_bytes;
} tr_amp;

/* fp32 always has fp32 partials, and fp8 has fp16 ones. */
tr_amp tr_ipu_amp(const tr_ipu *ipu, tr_dtype dtype, bool half_partials);
