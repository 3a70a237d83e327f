/* What `all` stands for in a sweep of steps: each value that can run with some values of the fields
 * that are not given. */
#include "model/machine/framework.h"
#include "sim/ops/step/config/config.h"
#include "sim/ops/step/step.h"
#include "sim/schedule/step/recompute.h"

#include <math.h>

/* A size that is not known is 0, which everything divides. */
typedef struct {
  tr_transformer model;
  tr_tensor_mode mode;
  bool any_mode;
  int ranks, tp, cp, pp, dp, depth, ep, expert_tp, seq, batch, microbatch;
  int fixed_interleave; /* by the schedule; else 0 */
} known;

static int or_one(int size) {
  return size ? size : 1;
}

/* The part of `whole` that is left for a factor. */
static int left_of(int whole, int a, int b) {
  return (int)tr_max(whole / ((int64_t)or_one(a) * or_one(b)), 1);
}

/* The ranks that tp, pp and dp share out. */
static int beside_cp(const known *k) {
  return left_of(k->ranks, k->cp, 1);
}

static int replicas(const known *k) {
  return k->dp ? k->dp : k->tp && k->pp ? left_of(beside_cp(k), k->tp, k->pp) : 0;
}

/* A grid's side cuts the heads and the MLP, and the rest of it cuts the microbatch. */
static bool has_grid(const known *k, int tp, int depth, int microbatch) {
  tr_tensor_grid grid;
  tr_error ignored;
  return k->any_mode || !tp ||
         (tr_make_tensor_grid(k->mode, tp, k->mode == TR_MODE_2_5D ? depth : 0, &grid, &ignored) &&
          k->model.heads % grid.side == 0 && k->model.ffn % grid.side == 0 &&
          (microbatch ? microbatch : k->batch) % (tp / grid.side) == 0);
}

static bool has_any_grid(const known *k, int tp, int microbatch) {
  if (k->mode != TR_MODE_2_5D || k->depth || !tp)
    return has_grid(k, tp, k->depth, microbatch);
  for (int side = 1; side * side <= tp; side++)
    if (tp % (side * side) == 0 && has_grid(k, tp, tp / (side * side), microbatch))
      return true;
  return false;
}

/* The number that the field's values divide; 0 if they need not. */
static int multiple_of(const known *k, tr_field_id field) {
  switch (field) {
  case TR_TP:
    return left_of(beside_cp(k), k->pp, k->dp);
  case TR_PP:
    return left_of(beside_cp(k), k->tp, k->dp);
  case TR_DP:
    return left_of(beside_cp(k), k->tp, k->pp);
  case TR_CP:
    return left_of(left_of(k->ranks, k->tp, k->pp), k->dp, 1);
  case TR_SHARD_SIZE:
    return left_of(k->ranks, k->tp, k->pp);
  case TR_EP:
    return k->model.experts ? (int)tr_gcd(left_of(k->ranks, k->pp, k->expert_tp), k->model.experts)
                            : 1;
  case TR_EXPERT_TP:
    return k->model.experts ? (int)tr_gcd(left_of(k->ranks, k->pp, k->ep), k->model.expert_ffn) : 1;
  case TR_DEPTH:
    return or_one(k->tp ? k->tp : k->ranks);
  case TR_MICROBATCH:
    return left_of(k->batch, replicas(k), 1);
  default:
    return 0;
  }
}

static int most_interleave(const known *k) {
  if (k->fixed_interleave)
    return k->fixed_interleave;
  bool uneven_rounds = k->pp && k->microbatch && replicas(k) &&
                       left_of(k->batch, replicas(k), k->microbatch) % k->pp;
  return k->pp == 1 || uneven_rounds ? 1 : (k->model.layers + 2) / (int)tr_max(k->pp, 2);
}

static bool may_be(const known *k, tr_field_id field, int value) {
  switch (field) {
  case TR_TP:
    return has_any_grid(k, value, k->microbatch);
  case TR_PP:
    return !k->model.layers || value <= k->model.layers;
  case TR_CP:
    return value == 1 || k->seq % (2 * value) == 0;
  case TR_INTERLEAVE:
    return !k->fixed_interleave || value == k->fixed_interleave;
  case TR_DP:
    return k->batch % value == 0;
  case TR_DEPTH:
    return has_grid(k, k->tp, value, k->microbatch);
  case TR_MICROBATCH:
    return has_any_grid(k, k->tp, value);
  default:
    return true;
  }
}

/* A search gives the sizes, so that the file need not be read for each of its branches. */
static bool has_sizes(const tr_row *row, tr_field_id field) {
  bool has_experts = tr_has(row, TR_EXPERTS) && tr_has(row, TR_EXPERT_FFN);
  return tr_has(row, TR_LAYERS) && tr_has(row, TR_HEADS) &&
         (has_experts || (tr_has(row, TR_FFN) && field != TR_EP && field != TR_EXPERT_TP));
}

static known read_known(const tr_question *question, tr_field_id field) {
  const tr_row *row = &question->row;
  known k = {.mode = tr_asked_mode(row),
             .any_mode = tr_is(row, TR_MODE, "best"),
             .ranks = tr_int(row, TR_RANKS),
             .tp = tr_int(row, TR_TP),
             .cp = tr_int(row, TR_CP),
             .seq = tr_int(row, TR_SEQ),
             .fixed_interleave =
                 tr_fixed_interleave((int)tr_max(tr_choice(row, TR_PIPELINE_SCHEDULE), 0)),
             .pp = tr_int(row, TR_PP),
             .dp = tr_int(row, TR_DP),
             .depth = tr_int(row, TR_DEPTH),
             .ep = tr_int(row, TR_EP),
             .expert_tp = tr_int(row, TR_EXPERT_TP),
             .batch = tr_int(row, TR_GLOBAL_BATCH),
             .microbatch = tr_int(row, TR_MICROBATCH)};
  tr_error ignored; /* the questions themselves will say what is wrong with the file */
  if (question->model && !has_sizes(row, field))
    tr_read_model_config(question->model, &k.model, &ignored);
  tr_override_model(row, &k.model);
  if (k.model.experts) /* then perhaps no layer has that width */
    k.model.ffn = 0;
  return k;
}

/* Beyond the square root, each is the partner of a smaller one. */
static int next_divisor(int multiple, int value) {
  for (int64_t next = value + 1; !multiple || next * next <= multiple; next++)
    if (multiple % next == 0)
      return (int)next;
  for (int partner = (int)tr_min(multiple / value - 1, (int64_t)sqrt(multiple)); partner > 0;
       partner--)
    if (multiple % partner == 0)
      return multiple / partner;
  return multiple + 1;
}

static void list_sizes(tr_arena *arena, const tr_question *question, tr_field_id field,
                       tr_values *values) {
  known k = read_known(question, field);
  int multiple = multiple_of(&k, field);
  int64_t most = tr_min(multiple ? multiple : most_interleave(&k), tr_fields[field].most);
  for (int value = 1; value <= most; value = next_divisor(multiple, value))
    if (may_be(&k, field, value))
      *TR_PUSH(arena, values) = (tr_value){true, .integer = value};
  if (!values->count) /* so that a row says why nothing can run */
    *TR_PUSH(arena, values) = (tr_value){true, .integer = 1};
}

/* A field that belongs to another mode has no values. */
bool tr_list_step_values(tr_arena *arena, const tr_question *question, tr_field_id field,
                         tr_values *values) {
  switch (field) {
  case TR_SEQUENCE_PARALLEL:
  case TR_TP_OVERLAP:
    return tr_asked_mode(&question->row) != TR_MODE_1D;
  case TR_RECOMPUTE: /* per_op is one framework's own, so it comes only where one is named */
    if (tr_has(&question->row, TR_FRAMEWORK) &&
        !tr_is(&question->row, TR_FRAMEWORK, TR_DEFAULT_FRAMEWORK))
      return false;
    for (tr_recompute kind = 0; kind < TR_RECOMPUTE_PER_OP; kind++)
      *TR_PUSH(arena, values) = (tr_value){true, .text = tr_recompute_names[kind]};
    return true;
  case TR_ZERO:
    for (int stage = 0; stage <= tr_fields[field].most; stage++)
      *TR_PUSH(arena, values) = (tr_value){true, .integer = stage};
    return true;
  case TR_DEPTH:
    if (tr_asked_mode(&question->row) == TR_MODE_2_5D)
      list_sizes(arena, question, field, values);
    return true;
  case TR_TP:
  case TR_CP:
  case TR_PP:
  case TR_DP:
  case TR_EP:
  case TR_EXPERT_TP:
  case TR_SHARD_SIZE:
  case TR_MICROBATCH:
  case TR_INTERLEAVE:
    list_sizes(arena, question, field, values);
    return true;
  default:
    return false;
  }
}
