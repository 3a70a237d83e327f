/* Megatron-LM's flags are those of Megatron Core with Transformer Engine. Colossal-AI's settings
 * are those of its configuration files, which it calls the legacy interface since 0.3. */
#include "sim/study/explore/framework.h"

#include "model/base/concat.h"
#include "model/base/integer.h"
#include "sim/study/explore/layouts.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_other_than(const tr_row *row, tr_field_id field, const char *value) {
  return tr_has(row, field) && !tr_is(row, field, value);
}

static bool overlaps(const tr_row *row) {
  return tr_size_of(row, TR_TP) > 1 && is_other_than(row, TR_TP_OVERLAP, "serial");
}

static bool shards_sequences(const tr_row *row) {
  return tr_size_of(row, TR_TP) > 1 && tr_flag(row, TR_SEQUENCE_PARALLEL);
}

/* ---- Megatron-LM */

static int count_chunks(const tr_row *row) {
  return (int)(tr_size_of(row, TR_PP) * tr_size_of(row, TR_INTERLEAVE));
}

static bool has_other_schedule(const tr_row *row) {
  return tr_has(row, TR_PIPELINE_FILE) ||
         (tr_size_of(row, TR_PP) > 1 && is_other_than(row, TR_PIPELINE_SCHEDULE, "1f1b"));
}

static const char *megatron_objection(const tr_row *row) {
  if (is_other_than(row, TR_MODE, "1d"))
    return "its tensor parallelism is 1d only";
  if (tr_integer(row, TR_ZERO) > 1)
    return "its distributed optimiser stops at ZeRO 1";
  if (overlaps(row) && !tr_is(row, TR_TP_OVERLAP, "ring"))
    return "its --tp-comm-overlap is taken to be the ring schedule";
  if (overlaps(row) && !shards_sequences(row))
    return "it overlaps tensor traffic only with sequence parallelism";
  if (has_other_schedule(row))
    return "its pipeline runs 1f1b only";
  if (tr_is(row, TR_RECOMPUTE, "per_op"))
    return "it recomputes modules or layers, not operations";
  if (tr_integer(row, TR_KV_HEADS) % tr_size_of(row, TR_TP))
    return "it needs tp to divide the key and value heads";
  if (shards_sequences(row) && tr_integer(row, TR_SEQ) % tr_size_of(row, TR_TP))
    return "its sequence parallelism needs tp to divide seq";
  if (is_other_than(row, TR_GRAD_DTYPE, "fp32") &&
      is_other_than(row, TR_GRAD_DTYPE, tr_is(row, TR_DTYPE, "fp16") ? "fp16" : "bf16"))
    return "its gradients are fp32 or of the weights' 16-bit type";
  return NULL;
}

static void put_megatron_types(tr_string *flags, const tr_row *row) {
  bool wide = tr_is(row, TR_GRAD_DTYPE, "fp32");
  if (tr_is(row, TR_DTYPE, "fp16"))
    tr_concat(flags, " --fp16%s", wide ? " --accumulate-allreduce-grads-in-fp32" : "");
  else if (!tr_is(row, TR_DTYPE, "fp32"))
    tr_concat(flags, " --bf16%s", wide ? "" : " --grad-reduce-in-bf16");
  if (tr_is(row, TR_DTYPE, "fp8"))
    tr_concat(flags, " --fp8-format hybrid");
}

/* Its chunks are equal, but the loss and then the embedding may each count as a layer. Any other
 * split is spelt out. */
static void put_megatron_split(tr_string *flags, const tr_row *row) {
  int layers = tr_int(row, TR_LAYERS), chunks = count_chunks(row),
      missing = (int)tr_round_up(layers, chunks) - layers;
  const char *split = tr_text(row, TR_LAYER_SPLIT);
  if (!split && missing <= 2) {
    if (tr_int(row, TR_INTERLEAVE) > 1)
      tr_concat(flags, " --num-layers-per-virtual-pipeline-stage %d", (layers + missing) / chunks);
    tr_concat(flags, "%s%s", missing > 1 ? " --account-for-embedding-in-pipeline-split" : "",
              missing ? " --account-for-loss-in-pipeline-split" : "");
    return;
  }
  tr_concat(flags, " --pipeline-model-parallel-layout 'E");
  for (int chunk = 0; chunk < chunks; chunk++) {
    char *end = NULL;
    long own = split ? strtol(split, &end, 10) : tr_even_layers(layers, chunks, chunk);
    split = end ? end + (*end != 0) : NULL;
    tr_concat(flags, own > 1 ? "%st*%ld" : own ? "%st" : "%s", chunk ? "|" : "", own);
  }
  tr_concat(flags, "L'");
}

static void put_megatron_recomputation(tr_string *flags, const tr_row *row) {
  if (is_other_than(row, TR_RECOMPUTE, "none"))
    tr_concat(flags, " --recompute-granularity %s", tr_text(row, TR_RECOMPUTE));
  if (tr_is(row, TR_RECOMPUTE, "full"))
    tr_concat(flags, " --recompute-method %s --recompute-num-layers %" PRId64,
              tr_has(row, TR_RECOMPUTE_LAYERS) ? "block" : "uniform",
              tr_size_of(row, TR_RECOMPUTE_LAYERS));
  if (!tr_has(row, TR_RECOMPUTE_MODULES))
    return;
  tr_concat(flags, " --recompute-modules ");
  for (const char *letter = tr_text(row, TR_RECOMPUTE_MODULES); *letter; letter++)
    tr_concat(flags, "%c", *letter == '+' || *letter == ',' ? ' ' : *letter);
}

static void put_megatron_sharding(tr_string *flags, const tr_row *row) {
  int64_t copies = tr_weight_copies(row);
  bool overlap = tr_flag(row, TR_GRAD_OVERLAP);
  if (copies > 1 && overlap)
    tr_concat(flags, " --overlap-grad-reduce");
  if (copies > 1 && tr_int(row, TR_ZERO))
    tr_concat(flags, " --use-distributed-optimizer%s", overlap ? " --overlap-param-gather" : "");
  if (tr_int(row, TR_ZERO) && tr_has(row, TR_SHARD_SIZE))
    tr_concat(flags, " --num-distributed-optimizer-instances %" PRId64,
              copies / tr_integer(row, TR_SHARD_SIZE));
}

static const char *megatron_setup(tr_arena *arena, const tr_row *row) {
  tr_string flags = {arena};
  tr_concat(&flags, "--tensor-model-parallel-size %d --pipeline-model-parallel-size %d",
            tr_int(row, TR_TP), tr_int(row, TR_PP));
  put_megatron_split(&flags, row);
  if (tr_int(row, TR_CP) > 1)
    tr_concat(&flags, " --context-parallel-size %d --cp-comm-type %s", tr_int(row, TR_CP),
              (const char *[]){"p2p", "all_gather", "a2a"}[tr_choice(row, TR_CP_MODE)]);
  tr_concat(&flags, " --micro-batch-size %d --global-batch-size %d --seq-length %d",
            tr_int(row, TR_MICROBATCH), tr_int(row, TR_GLOBAL_BATCH), tr_int(row, TR_SEQ));
  if (shards_sequences(row))
    tr_concat(&flags, " --sequence-parallel%s", overlaps(row) ? " --tp-comm-overlap" : "");
  put_megatron_recomputation(&flags, row);
  put_megatron_sharding(&flags, row);
  tr_concat(&flags, " --attention-backend %s", tr_text(row, TR_ATTENTION));
  put_megatron_types(&flags, row);
  return tr_string_text(&flags);
}

/* ---- Colossal-AI */

static const char *colossal_objection(const tr_row *row) {
  if (shards_sequences(row))
    return "its 1d mode has no sequence parallelism";
  if (overlaps(row))
    return "it does not overlap tensor traffic with the matmul that needs it";
  if (tr_is(row, TR_RECOMPUTE, "selective") || tr_is(row, TR_RECOMPUTE, "per_op") ||
      tr_has(row, TR_RECOMPUTE_LAYERS))
    return "it recomputes all layers or nothing";
  if (tr_size_of(row, TR_CP) > 1 || tr_has(row, TR_SHARD_SIZE))
    return "its configuration files offer no context parallelism or partial sharding";
  if (has_other_schedule(row) || tr_has(row, TR_LAYER_SPLIT))
    return "its pipeline runs 1f1b on an even split only";
  if (tr_integer(row, TR_ZERO) == 1 || tr_integer(row, TR_ZERO) == 2)
    return "its configuration files offer ZeRO 3 or none";
  if (tr_integer(row, TR_LAYERS) % tr_size_of(row, TR_INTERLEAVE))
    return "it needs interleave to divide the layers";
  if (tr_is(row, TR_DTYPE, "fp8"))
    return "its configuration files offer no fp8";
  return NULL;
}

static const char *colossal_setup(tr_arena *arena, const tr_row *row) {
  tr_string file = {arena};
  tr_concat(&file, "parallel = dict(pipeline=%d, tensor=dict(size=%d, mode='%s'",
            tr_int(row, TR_PP), tr_int(row, TR_TP), tr_text(row, TR_MODE));
  if (tr_is(row, TR_MODE, "2.5d"))
    tr_concat(&file, ", depth=%d", tr_int(row, TR_DEPTH));
  bool piped = tr_int(row, TR_PP) > 1; /* a pipeline takes the whole batch and cuts it itself */
  tr_concat(&file, "))\nBATCH_SIZE = %" PRId64 "\n%s = %" PRId64,
            tr_integer(row, TR_MICROBATCH) * (piped ? tr_microbatches(row) : 1),
            piped ? "NUM_MICRO_BATCHES" : "gradient_accumulation", tr_microbatches(row));
  tr_concat(&file, "\nmodel = dict(checkpoint=%s",
            tr_is(row, TR_RECOMPUTE, "full") ? "True" : "False");
  if (tr_int(row, TR_INTERLEAVE) > 1)
    tr_concat(&file, ", num_chunks=%d", tr_int(row, TR_INTERLEAVE));
  tr_concat(&file, ")");
  if (tr_int(row, TR_ZERO))
    tr_concat(&file, "\nzero = dict(model_config=dict(shard_strategy=TensorShardStrategy()), "
                     "optimizer_config=dict())");
  return tr_string_text(&file);
}

/* ---- Both */

const tr_stack tr_stacks[TR_FRAMEWORK_COUNT] = {
    {"megatron", "Megatron-LM", "tp-dp-pp", megatron_objection, megatron_setup},
    {"colossal", "Colossal-AI", "tp-pp-dp", colossal_objection, colossal_setup},
};

const char *tr_objection(const tr_stack *framework, const tr_machine *machine, const tr_row *row) {
  if (machine->chip.kind == TR_CHIP_IPU)
    return "it does not run on IPUs";
  const char *own = framework->objection(row);
  if (own)
    return own;
  if (tr_size_of(row, TR_PP) > 1 && tr_weight_copies(row) > 1 &&
      is_other_than(row, TR_ORDER, framework->order))
    return "it numbers the ranks in the other order";
  if (tr_size_of(row, TR_INTERLEAVE) > 1 && tr_microbatches(row) % tr_size_of(row, TR_PP))
    return "it interleaves only if pp divides the number of microbatches";
  return NULL;
}
