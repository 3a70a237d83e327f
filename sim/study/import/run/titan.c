/* How torchtitan runs its model. */
#include "sim/study/import/run/titan.h"

#include "model/base/inputs.h"
#include "model/base/integer.h"
#include "model/base/text.h"

#include <string.h>

#define PARALLEL "parallelism."
#define FLOAT8 "quantize.linear.float8."

/* ---- Names */

const char *tr_titan_name(tr_arena *arena, const char *name) {
  static const struct {
    const char *other, *ours;
  } moved[] = {
      {"training.batch_size", "training.local_batch_size"},
      {"training.max_context_length", "training.seq_len"},
      {"training.compile", "compile.enable"},
      {"training.data_parallel_degree", PARALLEL "data_parallel_shard_degree"},
  };
  for (int i = 0; i < TR_COUNT(moved); i++)
    if (strcmp(moved[i].other, name) == 0)
      return moved[i].ours;
  const char *key = strchr(name, '.');
  bool was_elsewhere = tr_starts_with(name, "training.") || tr_starts_with(name, "experimental.");
  if (was_elsewhere && (strstr(key, "_parallel") || strstr(key, "fsdp_reshard")))
    return tr_format(arena, PARALLEL "%s", key + 1);
  return tr_starts_with(name, "float8.") ? tr_format(arena, FLOAT8 "%s", key + 1) : name;
}

static bool matters(const char *setting) {
  static const char *const starts[] = {"model.name",
                                       "model.flavor",
                                       "model.converters",
                                       "args.",
                                       "pipeline.",
                                       "training.local_batch",
                                       "training.global",
                                       "training.seq_len",
                                       PARALLEL,
                                       "training.mixed_precision",
                                       "training.num_tokens",
                                       "compile.enable",
                                       "quantize.",
                                       "activation_checkpoint.",
                                       "training.enable_cpu",
                                       "job.config_file"};
  for (int i = 0; i < TR_COUNT(starts); i++)
    if (tr_starts_with(setting, starts[i]))
      return true;
  return false;
}

/* ---- The mesh and the batch */

/* A log shows what was applied, so what it is silent on was off. */
static bool is_logged(const tr_translation *t) {
  return t->run->has_start;
}

static void state_expert_mesh(tr_translation *t, int64_t tp) {
  int64_t ep = tr_setting_size(t, PARALLEL "expert_parallel_degree", 1);
  tr_state_size(t, "ep", ep);
  tr_state_size(t, "expert_tp",
                ep > 1 ? tr_setting_size(t, PARALLEL "expert_tensor_parallel_degree", 1) : tp);
  tr_state(t, "dispatcher", ep > 1 ? "all_to_all" : NULL);
}

/* Returns the replicas. */
static int64_t state_mesh(tr_translation *t) {
  int64_t tp = tr_setting_size(t, PARALLEL "tensor_parallel_degree", 1);
  int64_t cp = tr_setting_size(t, PARALLEL "context_parallel_degree", 1);
  int64_t pp = tr_setting_size(t, PARALLEL "pipeline_parallel_degree", 1);
  int64_t copies = tr_setting_size(t, PARALLEL "data_parallel_replicate_degree", 1);
  int64_t shards = tr_setting_integer(t, PARALLEL "data_parallel_shard_degree", -1);
  int64_t others = tr_product(tr_product(tp, cp), tr_product(pp, copies));
  int64_t ranks = tr_state_ranks(t, shards > 0 ? tr_product(others, shards) : 0);
  if (ranks % others)
    tr_reject(t, NULL, "the product of its degrees does not divide its %d ranks", (int)ranks);
  shards = tr_max(ranks / others, 1);
  tr_state_size(t, "tp", tp);
  tr_state_size(t, "cp", cp);
  tr_state_size(t, "pp", pp);
  tr_state_flag(t, "sequence_parallel", tp > 1);
  bool is_async = tp > 1 && tr_setting_is_on(t, PARALLEL "enable_async_tensor_parallel", false);
  tr_state(t, "tp_overlap", is_async ? "decomposed" : "serial");
  if (cp > 1)
    tr_state(t, "cp_mode",
             tr_setting_choice(t, PARALLEL "context_parallel_rotate_method",
                               TR_WORDS("allgather", "all_gather", "alltoall", "ring"),
                               "all_gather"));
  const char *sharded =
      tr_setting_choice(t, PARALLEL "fsdp_reshard_after_forward",
                        TR_WORDS("default", "3", "always", "3", "never", "2"), "3");
  tr_state(t, "zero", shards == 1 && cp == 1 ? "0" : sharded);
  tr_state_size(t, "shard_size", copies > 1 && (shards > 1 || cp > 1) ? tr_product(shards, cp) : 0);
  if (tr_stated(t, "experts"))
    state_expert_mesh(t, tp);
  return tr_product(copies, shards);
}

/* 0 if it is their size that is set. */
static int64_t microbatches_in_pipeline(tr_translation *t) {
  int64_t count = tr_setting_size(t, PARALLEL "pipeline_parallel_microbatches", 0);
  count = tr_setting_size(t, PARALLEL "num_pp_microbatches", count);
  return tr_setting_size(t, "pipeline.microbatches", count);
}

/* Later releases count batches in tokens. A pipeline cuts the local batch into microbatches. */
static void state_batch(tr_translation *t, int64_t replicas) {
  bool has_defaults = t->run->sources & ~(unsigned)TR_FROM_LOG;
  int64_t seq = tr_setting_size(t, "training.seq_len", has_defaults ? 2048 : tr_stated(t, "seq"));
  if (!seq) {
    tr_reject(t, NULL,
              "it lacks the line with the batch and the sequence length; add the start "
              "of the log, or the job's TOML");
    return;
  }
  int64_t pieces = tr_stated(t, "pp") > 1 ? microbatches_in_pipeline(t) : 1;
  int64_t tokens = tr_setting_size(t, "training.num_tokens_per_microbatch_per_dp_rank", 0);
  tokens = tr_setting_size(t, "training.num_tokens_per_dp_rank", tokens * tr_max(pieces, 1));
  int64_t local = tr_setting_size(t, "training.local_batch_size", tokens >= seq ? tokens / seq : 8);
  int64_t global = tr_setting_integer(t, "training.num_tokens_per_train_step", 0) / seq;
  global = tr_setting_integer(t, "training.global_batch_size", global);
  global = global > 0 ? global : tr_product(local, replicas);
  int64_t microbatch = pieces ? tr_max(local / pieces, 1)
                              : tr_setting_size(t, PARALLEL "pipeline_parallel_microbatch_size", 1);
  if (tr_stated(t, "pp") > 1 && global > tr_product(local, replicas))
    tr_unmodelled(t, "the pipeline's draining after each local batch");
  tr_state_size(t, "seq", seq);
  tr_state_size(t, "global_batch", global);
  tr_state_size(t, "microbatch", microbatch);
}

/* ---- The pipeline */

/* The embedding and the output count as layers, and the first chunks take what is left over. */
static void state_chunks(tr_translation *t, int64_t usual_chunks) {
  int64_t first = tr_setting_integer(t, PARALLEL "pipeline_parallel_first_stage_less_layers", 1);
  int64_t last = tr_setting_integer(t, PARALLEL "pipeline_parallel_last_stage_less_layers", 1);
  int64_t each = tr_setting_size(t, PARALLEL "pipeline_parallel_layers_per_stage", 0);
  int64_t total = tr_stated(t, "layers") + first + last;
  int64_t chunks =
      tr_setting_size(t, "pipeline.stages", each ? tr_ceil_div(total, each) : usual_chunks);
  if (chunks < 1 || chunks > TR_MOST_CHUNKS || !tr_stated(t, "layers")) {
    tr_state_size(t, "interleave", chunks / tr_stated(t, "pp"));
    return;
  }
  int64_t *layers = TR_ARRAY(t->arena, int64_t, chunks);
  for (int64_t i = 0; i < chunks; i++)
    layers[i] = tr_cut(total, chunks, i).size;
  layers[0] -= first;
  layers[chunks - 1] -= last;
  tr_state_chunks(t, layers, chunks);
}

static void state_pipeline(tr_translation *t) {
  const char *name = PARALLEL "pipeline_parallel_schedule",
             *typed = tr_setting_text(t, name, "1F1B");
  tr_state(t, "pipeline_schedule",
           tr_setting_choice(t, name,
                             TR_WORDS("1F1B", "1f1b", "Interleaved1F1B", "1f1b", "interleaved_1f1b",
                                      "1f1b", "GPipe", "gpipe", "LoopedBFS", "gpipe",
                                      "InterleavedZeroBubble", "zero_bubble", "ZBVZeroBubble",
                                      "zb_v", "DualPipeV", "dualpipe_v"),
                             "1f1b"));
  bool is_single = tr_same_name(typed, "1F1B") || tr_same_name(typed, "GPipe");
  state_chunks(t, tr_stated(t, "pp") * (is_single ? 1 : 2));
}

/* ---- The kernels */

static bool lists(tr_translation *t, const char *name, const char *ending) {
  tr_items items = tr_setting_items(t, name);
  for (int64_t i = 0; i < items.count; i++) {
    const char *dot = strrchr(items.items[i], '.');
    if (strcmp(dot ? dot + 1 : items.items[i], ending) == 0)
      return true;
  }
  return false;
}

static void state_types(tr_translation *t) {
  const char *const *types = TR_WORDS("bfloat16", "bf16", "float32", "fp32", "float16", "fp16");
  bool mx = lists(t, "model.converters", "mx");
  bool fp8 = mx || lists(t, "model.converters", "float8") ||
             tr_setting_is_on(t, FLOAT8 "enable_float8_linear", false);
  tr_state(t, "dtype",
           fp8 ? "fp8" : tr_setting_choice(t, "training.mixed_precision_param", types, "bf16"));
  tr_state(t, "grad_dtype", tr_setting_choice(t, "training.mixed_precision_reduce", types, "fp32"));
  if (!fp8)
    return;
  tr_state(t, "scaling",
           mx ? "mx"
              : tr_setting_choice(t, FLOAT8 "recipe_name",
                                  TR_WORDS("tensorwise", "tensorwise", "rowwise", "rowwise"),
                                  "tensorwise"));
  tr_state_flag(t, "fp8_weights",
                tr_setting_is_on(t, FLOAT8 "enable_fsdp_float8_all_gather", false));
}

/* Selective checkpointing is by operator, or of every Nth layer; a log does not say which. */
static void state_recomputation(tr_translation *t) {
  const char *option = "activation_checkpoint.selective_ac_option";
  const char *mode =
      tr_setting_choice(t, "activation_checkpoint.mode",
                        TR_WORDS("none", "none", "full", "full", "selective", "per_op"),
                        is_logged(t) ? "none" : "per_op");
  bool is_guessed = t->run->sources == TR_FROM_LOG;
  tr_state(t, "recompute", mode);
  if (strcmp(mode, "per_op") != 0 || tr_cell_text(t->given, "recompute"))
    return;
  if (is_guessed)
    tr_notice(t->arena,
              "%s: selective checkpointing is taken to be by operator; add the job's TOML "
              "if it is by layer",
              t->run->path);
  if (is_guessed || strcmp(tr_setting_text(t, option, "2"), "op") == 0)
    return;
  int64_t every = tr_setting_size(t, option, 2);
  int64_t chunks = tr_product(tr_max(tr_stated(t, "pp"), 1), tr_max(tr_stated(t, "interleave"), 1));
  int64_t layers = tr_ceil_div(tr_stated(t, "layers"), chunks) / every;
  tr_state(t, "recompute", layers || every == 1 ? "full" : "none");
  tr_state_size(t, "recompute_layers", every > 1 ? layers : 0);
}

static void note_extras(tr_translation *t) {
  static const struct {
    const char *name, *modelled;
  } extras[] = {
      {"training.enable_cpu_offload", "false"},
      {"training.dtype", "float32"},
      {"training.deterministic", "false"},
      {"optimizer.name", "AdamW"},
      {"optimizer.early_step_in_backward", "false"},
      {PARALLEL "disable_loss_parallel", "false"},
      {PARALLEL "enable_loss_parallel", "true"},
      {PARALLEL "pipeline_parallel_schedule_csv", ""},
      {PARALLEL "pipeline_parallel_split_points", ""},
      {PARALLEL "module_fqns_per_model_part", ""},
      {"fault_tolerance.enable", "false"},
      {"args.attn_mask_type", "'causal'"},
  };
  for (int i = 0; i < TR_COUNT(extras); i++) {
    const tr_run_setting *setting = tr_find_setting(t->run, extras[i].name);
    if (setting && !tr_same_name(setting->value, extras[i].modelled))
      tr_unmodelled(t, extras[i].name);
  }
}

static void translate(tr_translation *t) {
  const tr_run_setting *file = tr_find_setting(t->run, "job.config_file");
  if (file && !(t->run->sources & TR_FROM_CONFIG) && !is_logged(t))
    tr_reject(t, file->name, "its settings are in %.200s; give that file too", file->value);
  if (t->run->sources == TR_FROM_LOG && !tr_find_setting(t->run, PARALLEL "tensor_parallel_degree"))
    tr_reject(t, NULL,
              "it lacks the line that builds the device mesh; add the start of the log, or "
              "the job's TOML");
  bool compiles =
      tr_setting_is_on(t, "compile.enable", false) &&
      (!tr_find_setting(t->run, "compile.components") || lists(t, "compile.components", "model"));
  tr_state(t, "framework", compiles ? "torchtitan" : "torchtitan-eager");
  tr_state_titan_model(t);
  state_batch(t, state_mesh(t));
  if (tr_stated(t, "pp") > 1)
    state_pipeline(t);
  state_types(t);
  state_recomputation(t);
  note_extras(t);
}

const tr_trainer tr_titan_trainer = {matters, translate};
