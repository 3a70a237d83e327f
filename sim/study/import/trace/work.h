/* What a traced call did, read from its operator's arguments. */
#pragma once

#include "model/base/dtype.h"
#include "model/base/node.h"

/* Why kernels have no row. */
typedef enum {
  TR_HAS_ROW, /* the rest are put in words by profile.c */
  TR_NO_LAUNCH,
  TR_IN_GRAPH,
  TR_NO_SHAPE,
  TR_NO_FORWARD,
  TR_ODD_TYPE,
  TR_BATCHED,
  TR_IN_PIECES,
  TR_UNEVEN,
  TR_NO_GROUP,
  TR_POINT_TO_POINT,
  TR_ODD_TRAFFIC,
  TR_NO_OP,
  TR_OMISSION_COUNT
} tr_omission;

/* The fields of a row; those that its op lacks are 0. Without padding, so that it can be a key. */
typedef struct {
  const char *op, *dtype; /* static strings */
  int64_t m, n, k, trans_a, trans_b;
  int64_t batch, seq, heads, kv_heads, head_dim, v_head_dim, window, causal, backward, flash2;
  int64_t ranks, stride, bytes;
} tr_work;

typedef enum {
  TR_CALL_GEMM,            /* one GEMM, and nothing else */
  TR_CALL_LINEAR,          /* one GEMM among norms, casts and transfers */
  TR_CALL_LINEAR_BACKWARD, /* the input's gradient, then the weight's */
  TR_CALL_WEIGHT_GRADIENT, /* the same, but an operator inside it does the first */
  TR_CALL_ATTENTION,
  TR_CALL_COLLECTIVE,
} tr_call_form;

/* A call with its work, which is a key too. */
typedef struct {
  tr_work work;
  const char *name;     /* of the operator; a static string */
  const char *forward;  /* the operator whose arguments this one's work follows from, or NULL */
  int64_t form;         /* a tr_call_form */
  int64_t omission;     /* a tr_omission */
  int64_t assumes_mask; /* the trace does not say whether it is causal */
} tr_call_shape;

_Static_assert(sizeof(tr_work) == 2 * sizeof(char *) + 18 * sizeof(int64_t) &&
                   sizeof(tr_call_shape) ==
                       sizeof(tr_work) + 2 * sizeof(char *) + 3 * sizeof(int64_t),
               "a key has no padding");

/* False for an operator that is of no interest. */
bool tr_read_operator(const char *name, const tr_node *arguments, tr_call_shape *shape);

/* From what NCCL's kernels and record_param_comms carry. False if there is no such record. */
bool tr_read_collective(const tr_node *arguments, tr_call_shape *shape);

/* From a range such as nccl:all_reduce, which has one rank's input and no group. */
bool tr_read_collective_range(const char *name, const tr_node *arguments, tr_call_shape *shape);

/* ---- Shared by the readers */

enum { TR_MOST_AXES = 5 };

typedef struct {
  int axes; /* 0 if the argument is no tensor, an empty one, or one too large to ask about */
  int64_t size[TR_MOST_AXES], elements;
} tr_tensor_shape;

tr_tensor_shape tr_argument_shape(const tr_node *arguments, int index);
const char *tr_argument_type(const tr_node *arguments, int index);
