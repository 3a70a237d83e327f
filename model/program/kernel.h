/* A kernel describes work on one chip: how much of it there is, which model/cost prices, and what
 * it computes, which sim/verify runs. */
#pragma once

#include "model/base/arena.h"
#include "model/base/dtype.h"
#include "model/program/account.h"
#include "model/program/attention.h"
#include "model/program/cast.h"
#include "model/program/exchange.h"

/* Y (m x n) = X (m x k) W (k x n). A transposed operand is stored the other way round. */
typedef struct {
  int64_t m, n, k;
  tr_dtype dtype;
  bool trans_a, trans_b;
  bool accumulate;    /* adds to Y, and so also reads it */
  bool half_partials; /* sums in fp16, where the chip can */
  int64_t batch;      /* independent products in one kernel; 0 counts as 1 */
  /* A sub-GEMM of a fused kernel gives the rows of the whole. It has no launch of its own and costs
   * its share of the whole, which rounds up to waves once. */
  int64_t fused_m;
  int64_t w_reads; /* how often the collective matmul that it is part of reads all of W; else 0 */
  /* Unless unscaled, the narrow operands carry this recipe's scales and Y has 16 bits. Casting
   * them is another kernel's work. */
  tr_scaling scaling;
  bool grouped; /* the batch is of experts, whose rows only the device knows */
} tr_gemm;

/* The type of Y. */
static inline tr_dtype tr_result_dtype(const tr_gemm *gemm) {
  return gemm->scaling == TR_UNSCALED ? gemm->dtype : TR_BF16;
}

/* X, W and Y of one product of the batch, each moved once, where X has `m` rows. */
double tr_gemm_bytes(const tr_gemm *gemm, double m);

typedef enum {
  TR_OUTPUT_PRODUCT,
  TR_INPUT_GRADIENT_PRODUCT,
  TR_WEIGHT_GRADIENT_PRODUCT
} tr_product_of;

/* One projection of each of several experts, from k to n, on `rows` rows in all. */
typedef struct {
  int64_t groups;
  double rows;
  int64_t n, k;
  tr_dtype dtype;
  tr_scaling scaling;
} tr_grouped_gemm;

enum { TR_MAX_OPERANDS = 8 };

/* The data of a running kernel. Operands are numbered as its action lists them. */
typedef struct tr_kernel_io {
  tr_arena *scratch;
  int count;
  int64_t rows[TR_MAX_OPERANDS], cols[TR_MAX_OPERANDS];
  double (*load)(struct tr_kernel_io *self, int operand, int64_t row, int64_t col);
  void (*store)(struct tr_kernel_io *self, int operand, int64_t row, int64_t col, double value);
  void (*add)(struct tr_kernel_io *self, int operand, int64_t row, int64_t col, double value);
} tr_kernel_io;

typedef enum {
  TR_KERNEL_GEMM,
  TR_KERNEL_STREAM,    /* bound by memory: it reads and writes `bytes` in all */
  TR_KERNEL_STEP_CAST, /* the same, as a cast by a training stack, which has a pace for it */
  TR_KERNEL_UPDATE,    /* likewise, as an optimiser's update */
  TR_KERNEL_STAGING, /* the same, as a copy or sum that serves a transfer: free on an ideal chip */
  TR_KERNEL_ATTENTION, /* fused attention */
  TR_KERNEL_CAST,      /* an eager one, in kernels of its own */
  TR_KERNEL_ROUTING,   /* picks each token's experts from its scores, and sorts the choices */
  TR_KERNEL_EXCHANGE,  /* serves a transfer too, and is free on any chip but a GPU */
  TR_KERNEL_TILES,     /* a phase on identical tiles of an IPU */
} tr_kernel_kind;

enum { TR_ALL_WORKERS = -1 };

typedef struct tr_kernel {
  tr_kernel_kind kind;
  const char *name;
  tr_account account;
  union {
    tr_gemm gemm;
    int64_t bytes;
    tr_attention attention;
    tr_cast cast;
    struct {
      int64_t tokens, experts, top_k, hidden;
    } routing;
    tr_exchange exchange;
    struct {
      int count;       /* tiles that do the same */
      int worker;      /* the one that runs it on each tile, or TR_ALL_WORKERS */
      int64_t cycles;  /* of the tile's clock */
      bool exchanging; /* a sync or an exchange, which a trace sets apart from compute */
    } tiles;
  };
  /* What it computes; NULL if it only takes time. `data` is the routine's own. */
  void (*routine)(const struct tr_kernel *kernel, tr_kernel_io *io);
  const void *data;
} tr_kernel;

/* Operands X, W, Y. */
tr_kernel tr_gemm_kernel(tr_gemm gemm);

/* One of its products, as a batch of GEMMs with the mean count of rows. It has no routine. */
tr_kernel tr_grouped_gemm_kernel(tr_grouped_gemm grouped, tr_product_of product);

/* It has no routine. */
tr_kernel tr_attention_kernel(tr_attention attention);

/* An eager cast, in kernels of its own. Operands source and destination. */
tr_kernel tr_cast_kernel(tr_cast cast);

/* Operands source and destination, of `bytes` each. The sum adds the source to the destination. */
tr_kernel tr_copy_kernel(int64_t bytes);
tr_kernel tr_sum_kernel(int64_t bytes);

/* The plain routines behind those two. */
void tr_copy_routine(const tr_kernel *kernel, tr_kernel_io *io);
void tr_sum_routine(const tr_kernel *kernel, tr_kernel_io *io);

/* Sets its first operand to zero. */
void tr_clear_routine(const tr_kernel *kernel, tr_kernel_io *io);

/* Operands: several terms, one below the other, and their sum. */
void tr_reduce_routine(const tr_kernel *kernel, tr_kernel_io *io);
