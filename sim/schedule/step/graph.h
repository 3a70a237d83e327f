/* A unit as data: the nodes of its forward pass, in order, and the tensors between them. Each node
 * also says what its backward pass runs and reads. Operations, kept bytes, parameters and flops
 * are all read off this. The blocks write it. */
#pragma once

#include "sim/schedule/step/sharded_model.h"
#include "sim/schedule/step/task.h"

typedef int tr_tensor; /* an index into the graph's */
enum { TR_NO_TENSOR, TR_UNIT_INPUT };

enum { TR_NODE_INPUTS = 3 };

/* The axes that hold copies of a weight, over which its gradient is summed. */
typedef enum {
  TR_SHARDED_WEIGHTS, /* cut by the tensor grid: context, data, and the depth of 2.5d */
  TR_COPIED_WEIGHTS,  /* whole on ranks that see different parts of the work: also tensor */
  TR_EXPERT_WEIGHTS,  /* expert data */
  TR_WEIGHT_KINDS,
} tr_weight_kind;

/* What the backward pass reads besides the output's gradient and the node's `extra`. */
enum { TR_SAVES_INPUTS = 1, TR_SAVES_OUTPUT = 2 };

typedef struct {
  const char *name;
  tr_tensor inputs[TR_NODE_INPUTS];
  tr_tensor output; /* the first input, if it works in place */
  tr_tensor extra;  /* a by-product for the backward pass, such as a mask */
  unsigned saves;
  unsigned tags; /* of recompute.h */

  tr_step_task forward, input_gradient;
  /* A node with these two can put its weights' gradient off. */
  tr_step_task weight_gradient, both_gradients;
  double handed_bytes;     /* from the one to the other, if it does */
  double scratch_bytes[2]; /* while it runs forward, and backward */

  int further_launches; /* by the host in each pass, beside those of the task's kernels */
  bool stops_host;      /* which waits for the forward pass's result */

  double parameters; /* on one rank */
  tr_weight_kind weight_kind;
  double matrix_bytes; /* of one of its GEMMs' weights, in 16 bits */
  bool is_narrow;      /* its GEMMs are in fp8 or fp4 */
  bool adapts;         /* its weights are trained even when the model's are frozen */
  bool is_frozen;
  double flops; /* that the model needs of this rank in the forward pass: nothing that is masked */
} tr_graph_node;

typedef struct {
  TR_LIST(tr_graph_node *) nodes;
  TR_LIST(double) bytes; /* by tensor; a gradient takes the same */
  tr_tensor output;
} tr_graph;

/* TR_IMPOSSIBLE if the sharded model's ranks cannot share the unit. */
const tr_graph *tr_write_graph(tr_site site, const tr_sharded_model *sharded, tr_unit unit,
                               tr_error *error);

/* The parameters of the embedding's table on one rank, for a sharded model that has a graph. */
double tr_table_parameters(const tr_sharded_model *sharded);

typedef struct {
  double parameters;        /* without padding or copies */
  double active_parameters; /* without the experts that a token does not go to */
  double flops_per_token;   /* that training needs: no recomputation, and nothing that is masked */
} tr_model_size;

/* Of the whole model, however it is sharded. */
bool tr_size_model(tr_arena *arena, const tr_sharded_model *sharded, tr_model_size *size,
                   tr_error *error);
