#include "sim/schedule/step/operations.h"

#include "sim/schedule/step/recompute.h"

#include <math.h>

/* One microbatch's life in a unit: F and B, or F, I and W. */
typedef struct {
  tr_arena *arena;
  const tr_graph *graph;
  unsigned recomputed;
  int *writers;  /* by tensor: the first node that writes it, or -1 */
  bool *pending; /* by node: it is to run again, and has not yet */
  bool *written; /* by slot */
  tr_operations all;
  int64_t starts[4]; /* of each pass in `all`, and its end */
} life;

int tr_saved_tensors(const tr_graph_node *node, tr_tensor *saved) {
  int count = 0;
  for (int i = 0; (node->saves & TR_SAVES_INPUTS) && i < TR_NODE_INPUTS && node->inputs[i]; i++)
    saved[count++] = node->inputs[i];
  if (node->saves & TR_SAVES_OUTPUT)
    saved[count++] = node->output;
  if (node->extra)
    saved[count++] = node->extra;
  return count;
}

static void add_slot(tr_slots *list, int slot) {
  list->slots[list->count++] = slot;
}

static void push(life *l, tr_operation op) {
  for (int i = 0; i < op.writes.count; i++)
    l->written[op.writes.slots[i]] = true;
  *TR_PUSH(l->arena, &l->all) = op;
}

/* ---- Forward, and again */

/* The tags that make the node run again. One that works in place goes with the tensor's writer. */
static unsigned reasons(const life *l, int index) {
  int writer = index < 0 ? -1 : l->writers[l->graph->nodes.items[index]->output];
  return writer < 0 ? 0 : l->graph->nodes.items[writer]->tags & l->recomputed;
}

static int recompute(life *l, tr_tensor tensor);

static void run_forward(life *l, int index, tr_tensor_version version) {
  const tr_graph_node *node = l->graph->nodes.items[index];
  tr_operation op = {node, index, &node->forward, TR_MAKES_OUTPUT};
  for (int i = 0; i < TR_NODE_INPUTS && node->inputs[i]; i++)
    add_slot(&op.reads, version == TR_VALUE ? tr_slot(node->inputs[i], TR_VALUE)
                                            : recompute(l, node->inputs[i]));
  add_slot(&op.writes, tr_slot(node->output, version));
  if (node->extra)
    add_slot(&op.writes, tr_slot(node->extra, version));
  push(l, op);
}

/* Tagged nodes that follow each other run again together, as one checkpointed function does. */
static void run_again(life *l, int index) {
  if (!l->pending[index])
    return;
  int first = index, end;
  while (first > 0 && l->pending[first - 1])
    first--;
  for (end = first; end < l->graph->nodes.count && l->pending[end]; end++)
    l->pending[end] = false;
  for (int i = first; i < end; i++)
    run_forward(l, i, TR_RECOMPUTED);
}

/* The slot of the tensor's copy, which is made now if need be; or that of the kept original. */
static int recompute(life *l, tr_tensor tensor) {
  if (!reasons(l, l->writers[tensor]))
    return tr_slot(tensor, TR_VALUE);
  run_again(l, l->writers[tensor]);
  return tr_slot(tensor, TR_RECOMPUTED);
}

/* ---- Backward */

/* Recomputing only the core of attention leaves its output to those who saved it. */
static int saved_slot(life *l, int reader, tr_tensor tensor) {
  bool stays = reasons(l, l->writers[tensor]) == TR_TAG_CORE && !reasons(l, reader);
  return stays ? tr_slot(tensor, TR_VALUE) : recompute(l, tensor);
}

static const tr_step_task *backward_task(const tr_graph_node *node, unsigned makes) {
  if (!tr_defers_weights(node) || makes == TR_MAKES_INPUT_GRADIENTS)
    return &node->input_gradient;
  return makes == TR_MAKES_WEIGHT_GRADIENT ? &node->weight_gradient : &node->both_gradients;
}

static void run_backward(life *l, int index, unsigned makes) {
  const tr_graph_node *node = l->graph->nodes.items[index];
  tr_operation op = {node, index, backward_task(node, makes), makes};
  tr_tensor saved[TR_MOST_READS];
  run_again(l, index);
  add_slot(&op.reads, tr_slot(node->output, TR_GRADIENT));
  for (int i = 0, count = tr_saved_tensors(node, saved); i < count; i++)
    add_slot(&op.reads, saved_slot(l, index, saved[i]));
  for (int i = 0; (makes & TR_MAKES_INPUT_GRADIENTS) && i < TR_NODE_INPUTS && node->inputs[i];
       i++) {
    int slot = tr_slot(node->inputs[i], TR_GRADIENT);
    add_slot(l->written[slot] && node->inputs[i] != node->output ? &op.adds : &op.writes, slot);
  }
  push(l, op);
}

static void run_passes(life *l, bool splits) {
  enum { BOTH = TR_MAKES_INPUT_GRADIENTS | TR_MAKES_WEIGHT_GRADIENT };
  int count = (int)l->graph->nodes.count;
  for (int i = 0; i < count; i++)
    run_forward(l, i, TR_VALUE);
  l->starts[1] = l->all.count;
  for (int i = count - 1; i >= 0; i--)
    run_backward(l, i,
                 splits && tr_defers_weights(l->graph->nodes.items[i]) ? TR_MAKES_INPUT_GRADIENTS
                                                                       : BOTH);
  l->starts[2] = l->all.count;
  for (int i = count - 1; splits && i >= 0; i--)
    if (tr_defers_weights(l->graph->nodes.items[i]))
      run_backward(l, i, TR_MAKES_WEIGHT_GRADIENT);
  l->starts[3] = l->all.count;
}

/* ---- Memory */

typedef struct {
  int64_t first, last; /* the operations that touch a slot; -1 if none does */
  bool saved;          /* a backward pass reads it */
} span;

static void touch(span *spans, const tr_slots *list, int64_t at, bool saves) {
  for (int i = 0; i < list->count; i++) {
    span *own = &spans[list->slots[i]];
    *own = (span){own->first < 0 ? at : own->first, at, own->saved || saves};
  }
}

static int pass_of(const life *l, int64_t at) {
  return (at >= l->starts[1]) + (at >= l->starts[2]);
}

static void account_for(life *l, int slot, span own) {
  const tr_graph *graph = l->graph;
  bool comes =
      slot == tr_slot(TR_UNIT_INPUT, TR_VALUE) || slot == tr_slot(graph->output, TR_GRADIENT);
  bool stays =
      slot == tr_slot(graph->output, TR_VALUE) || slot == tr_slot(TR_UNIT_INPUT, TR_GRADIENT);
  bool kept = slot % TR_VERSIONS == TR_RECOMPUTED ? own.saved
                                                  : pass_of(l, own.first) != pass_of(l, own.last);
  int64_t bytes = llround(graph->bytes.items[slot / TR_VERSIONS]);
  tr_operation *first = &l->all.items[own.first], *last = &l->all.items[own.last];
  first->taken_bytes[0] += comes ? 0 : bytes;
  if (stays)
    return;
  add_slot(&last->frees, slot);
  last->freed_bytes[0] += bytes;
  first->taken_bytes[1] += kept ? bytes : 0;
  last->freed_bytes[1] += kept ? bytes : 0;
}

static void add_own_bytes(tr_operation *op) {
  int64_t scratch = llround(op->node->scratch_bytes[op->makes != TR_MAKES_OUTPUT]);
  int64_t handed = llround(op->node->handed_bytes);
  op->taken_bytes[0] += scratch;
  op->freed_bytes[0] += scratch;
  for (int ledger = 0; ledger < 2; ledger++) {
    op->taken_bytes[ledger] += op->makes == TR_MAKES_INPUT_GRADIENTS ? handed : 0;
    op->freed_bytes[ledger] += op->makes == TR_MAKES_WEIGHT_GRADIENT ? handed : 0;
  }
}

static void follow_memory(life *l) {
  int slots = (int)l->graph->bytes.count * TR_VERSIONS;
  span *spans = TR_ARRAY(l->arena, span, slots);
  for (int slot = 0; slot < slots; slot++)
    spans[slot] = (span){-1, -1};
  for (int64_t at = 0; at < l->all.count; at++) {
    tr_operation *op = &l->all.items[at];
    touch(spans, &op->reads, at, op->makes != TR_MAKES_OUTPUT);
    touch(spans, &op->writes, at, false);
    touch(spans, &op->adds, at, false);
    add_own_bytes(op);
  }
  for (int slot = 0; slot < slots; slot++)
    if (spans[slot].first >= 0)
      account_for(l, slot, spans[slot]);
}

tr_operations tr_list_operations(tr_arena *arena, const tr_graph *graph, unsigned recomputed,
                                 tr_phase phase) {
  int64_t tensors = graph->bytes.count, nodes = graph->nodes.count;
  life l = {arena,
            graph,
            recomputed | TR_TAG_ALWAYS,
            TR_ARRAY(arena, int, tensors),
            TR_ARRAY(arena, bool, nodes),
            TR_ARRAY(arena, bool, tensors *TR_VERSIONS)};
  TR_RESERVE(arena, &l.all, 4 * nodes);
  for (int i = (int)nodes - 1; i >= 0; i--)
    l.writers[graph->nodes.items[i]->output] = l.writers[graph->nodes.items[i]->extra] = i;
  l.writers[TR_UNIT_INPUT] = -1;
  for (int i = 0; i < nodes; i++)
    l.pending[i] = reasons(&l, i);
  run_passes(&l, phase >= TR_INPUT_PHASE);
  follow_memory(&l);
  int pass = phase == TR_FORWARD_PHASE ? 0 : phase == TR_WEIGHT_PHASE ? 2 : 1;
  int64_t count = l.starts[pass + 1] - l.starts[pass];
  return (tr_operations){l.all.items + l.starts[pass], count, count};
}
