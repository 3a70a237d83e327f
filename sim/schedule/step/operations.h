/* A graph's operations in each phase, with what each reads, writes, takes and frees. A tensor is
 * taken where it is first written and freed where it is last read, so what a later phase reads is
 * kept. Recomputation is a rewrite: tagged nodes run again just before they are needed, and write
 * copies.
 *
 * A unit's input and its output's gradient come to it already taken. Its output and its input's
 * gradient are left for the next unit to free. */
#pragma once

#include "model/program/phase.h"
#include "sim/schedule/step/graph.h"

/* A slot holds one version of a tensor. */
typedef enum { TR_VALUE, TR_RECOMPUTED, TR_GRADIENT, TR_VERSIONS } tr_tensor_version;

static inline int tr_slot(tr_tensor tensor, tr_tensor_version version) {
  return tensor * TR_VERSIONS + (int)version;
}

enum { TR_MOST_READS = TR_NODE_INPUTS + 3 };

typedef struct {
  int count;
  int slots[TR_MOST_READS + TR_NODE_INPUTS];
} tr_slots;

/* What an operation computes of its node. */
enum { TR_MAKES_OUTPUT = 1, TR_MAKES_INPUT_GRADIENTS = 2, TR_MAKES_WEIGHT_GRADIENT = 4 };

typedef struct {
  const tr_graph_node *node;
  int node_index;
  const tr_step_task *task; /* which may be none */
  unsigned makes;
  tr_slots reads, writes;
  tr_slots adds; /* to gradients that an earlier operation began */
  tr_slots frees;
  /* Before it starts and after it ends. Of each, the second is the part that counts as activations:
   * what is held from one pass to another, or was recomputed in place of that. */
  int64_t taken_bytes[2], freed_bytes[2];
} tr_operation;

typedef TR_LIST(tr_operation) tr_operations;

/* `recomputed` has the tags of the nodes that run again. */
tr_operations tr_list_operations(tr_arena *arena, const tr_graph *graph, unsigned recomputed,
                                 tr_phase phase);

/* The tensors that the node's backward pass reads; returns their number. */
int tr_saved_tensors(const tr_graph_node *node, tr_tensor *saved);

static inline bool tr_defers_weights(const tr_graph_node *node) {
  return tr_has_task(&node->weight_gradient);
}
