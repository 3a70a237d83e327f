/* From the fields of a question to a step. */
#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/ops/step/step.h"
#include "sim/schedule/step/recompute.h"

#include <inttypes.h>
#include <string.h>

static bool read_types(tr_job *job, tr_step *step, tr_error *error) {
  tr_row *row = job->row;
  tr_dtype dtype = step->sharded.dtype = tr_job_dtype(job);
  if (!tr_has(row, TR_GRAD_DTYPE))
    tr_set_text(row, TR_GRAD_DTYPE, tr_dtype_names[dtype == TR_FP16 ? TR_FP16 : TR_FP32]);
  step->grad_dtype = (tr_dtype)tr_choice(row, TR_GRAD_DTYPE);
  if (dtype == TR_INT8 || step->grad_dtype == TR_INT8 || step->grad_dtype == TR_FP4)
    return tr_impossible(error, "%s: a step does not train in %s; use bf16",
                         dtype == TR_INT8 ? "dtype" : "grad_dtype",
                         tr_dtype_names[dtype == TR_INT8 ? dtype : step->grad_dtype]);
  return tr_check_peak(job->machine, dtype, error) &&
         tr_check_peak(job->machine, tr_activation_dtype(&step->sharded), error);
}

/* The chips that have fp4 also take a narrow operand in either layout. Scales that run along the
 * summed axis still need a second copy. */
static bool read_scaling(tr_job *job, tr_sharded_model *sharded, tr_error *error) {
  tr_row *row = job->row;
  sharded->narrow_weights = tr_flag(row, TR_FP8_WEIGHTS);
  if (sharded->narrow_weights && !tr_is_narrow(sharded->dtype))
    return tr_impossible(error, "fp8_weights needs dtype fp8, not %s",
                         tr_dtype_names[sharded->dtype]);
  if (tr_is_narrow(sharded->dtype) && !tr_has(row, TR_SCALING))
    tr_set_text(row, TR_SCALING,
                tr_scaling_names[sharded->dtype == TR_FP4 ? TR_SCALING_MX : TR_SCALING_DELAYED]);
  sharded->scaling = tr_has(row, TR_SCALING) ? (tr_scaling)tr_choice(row, TR_SCALING) : TR_UNSCALED;
  sharded->casts_both_ways =
      tr_is_narrow(sharded->dtype) &&
      (sharded->scaling > TR_SCALING_TENSORWISE || job->machine->chip.peak_flops[TR_FP4] <= 0);
  return tr_check_scaling(sharded->dtype, sharded->scaling, error);
}

static bool read_straggler(const tr_row *row, tr_step *step, tr_error *error) {
  step->straggler = tr_real(row, TR_STRAGGLER);
  return (step->straggler >= 1 && step->straggler <= 1000) ||
         tr_refuse(
             error,
             "straggler is how many times as long one rank's kernels take, from 1 to 1000, not %g",
             step->straggler);
}

/* ---- The mesh */

static bool read_mesh(tr_row *row, tr_step *step, tr_error *error) {
  int ranks = tr_int(row, TR_RANKS);
  tr_mesh_sizes sizes = {step->sharded.tp, tr_int(row, TR_CP), step->pipeline.pp, 1,
                         step->sharded.tp};
  if (step->sharded.model.experts) {
    sizes.ep = tr_int(row, TR_EP);
    sizes.expert_tp = tr_int(row, TR_EXPERT_TP);
  }
  if (!tr_make_mesh(ranks, sizes, (tr_rank_order)tr_choice(row, TR_ORDER), &step->mesh, error))
    return false;
  int dp = tr_axis_size(&step->mesh, TR_DATA_AXIS);
  if (tr_has(row, TR_DP) && tr_int(row, TR_DP) != dp)
    return tr_impossible(
        error, "tp %d x cp %d x pp %d x dp %d is not the %d ranks; leave dp out, and it is %d",
        sizes.tp, sizes.cp, sizes.pp, tr_int(row, TR_DP), ranks, dp);
  tr_set_integer(row, TR_DP, dp);
  step->sharded.context = step->mesh.groups[TR_CONTEXT_AXIS];
  step->sharded.cp_mode = sizes.cp > 1 ? (tr_cp_mode)tr_choice(row, TR_CP_MODE) : TR_CP_RING;
  return true;
}

static bool read_batch(const tr_row *row, tr_step *step, tr_error *error) {
  int batch = tr_int(row, TR_GLOBAL_BATCH), dp = tr_int(row, TR_DP);
  int64_t round = (int64_t)dp * step->sharded.microbatch;
  step->pipeline.microbatches = (int)(batch / round);
  return batch % round == 0 ||
         tr_impossible(error,
                       "global_batch %d is not a multiple of dp %d times microbatch %d; the "
                       "next multiple is %" PRId64,
                       batch, dp, step->sharded.microbatch, tr_round_up(batch, round));
}

static bool read_sharding(const tr_row *row, tr_step *step, tr_error *error) {
  int copies = tr_axis_size(&step->mesh, TR_CONTEXT_DATA_AXIS);
  int shards = tr_has(row, TR_SHARD_SIZE) ? tr_int(row, TR_SHARD_SIZE) : copies;
  step->zero = shards > 1 ? tr_int(row, TR_ZERO) : 0;
  step->shard_size = step->zero ? shards : 1;
  step->grad_overlap = tr_flag(row, TR_GRAD_OVERLAP);
  return copies % shards == 0 ||
         tr_impossible(
             error, "shard_size %d must divide the %d ranks of dp x cp; change it, or leave it out",
             shards, copies);
}

static bool read_recomputation(const tr_row *row, tr_step *step, tr_error *error) {
  tr_recompute recompute = (tr_recompute)tr_choice(row, TR_RECOMPUTE);
  step->recompute_layers = tr_int(row, TR_RECOMPUTE_LAYERS);
  if (step->recompute_layers && recompute != TR_RECOMPUTE_FULL)
    return tr_impossible(error, "recompute_layers is for recompute full, not %s",
                         tr_recompute_names[recompute]);
  return tr_recomputed_tags(recompute, tr_text(row, TR_RECOMPUTE_MODULES),
                            &step->sharded.recomputed, error);
}

/* ---- The pipeline */

static bool take_listed_order(tr_row *row, tr_step *step, tr_error *error) {
  const tr_pipeline_order *order = step->listed;
  tr_pipeline_spec *spec = &step->pipeline;
  const char *file = tr_text(row, TR_PIPELINE_FILE);
  int laps = (int)tr_ceil_div(order->chunk_count, order->stage_count);
  if (spec->schedule)
    return tr_impossible(error, "give pipeline_schedule or pipeline_file, not both");
  if (order->stage_count != spec->pp)
    return tr_impossible(error, "%s has rows for %d ranks, so pp must be %d, not %d", file,
                         order->stage_count, order->stage_count, spec->pp);
  if (order->microbatches != spec->microbatches)
    return tr_impossible(
        error, "%s has %d microbatches, and each replica here has %d; set global_batch to %" PRId64,
        file, order->microbatches, spec->microbatches,
        tr_integer(row, TR_GLOBAL_BATCH) / spec->microbatches * order->microbatches);
  if (spec->interleave > 1 && spec->interleave != laps)
    return tr_impossible(error, "%s has %d chunks on a rank, not %d; leave interleave out", file,
                         laps, spec->interleave);
  spec->interleave = laps;
  step->digest = order->digest;
  return true;
}

static void take_split(tr_step *step, const int *split) {
  step->layer_split = split;
  step->digest = tr_hash(step->digest + 1, split, (size_t)tr_count_chunks(step) * sizeof *split);
}

static bool read_split(tr_job *job, tr_step *step, tr_error *error) {
  const char *text = tr_text(job->row, TR_LAYER_SPLIT);
  TR_LIST(int) split = {0};
  int64_t layers, total = 0;
  for (const char *next = text;; next++) {
    size_t length = strcspn(next, "+,");
    if (!tr_parse_integer(tr_copy_text(job->arena, next, length), 0, tr_fields[TR_LAYERS].most,
                          &layers, error))
      return tr_error_at(error, "layer_split is balanced, or numbers joined by +");
    total += *TR_PUSH(job->arena, &split) = (int)layers;
    if (!*(next += length))
      break;
  }
  if (split.count != tr_count_chunks(step))
    return tr_impossible(error,
                         "layer_split has %" PRId64
                         " parts, and pp %d with interleave %d has %d chunks; give one for each",
                         split.count, step->pipeline.pp, step->pipeline.interleave,
                         tr_count_chunks(step));
  take_split(step, split.items);
  return total == step->sharded.model.layers ||
         tr_impossible(error, "layer_split adds up to %" PRId64 " layers, and the model has %d",
                       total, step->sharded.model.layers);
}

/* Multi-token prediction weighs on the last stage like several layers, so no even split suits it.
 */
static bool is_balanced(const tr_row *row) {
  return tr_has(row, TR_LAYER_SPLIT) ? tr_is(row, TR_LAYER_SPLIT, "balanced")
                                     : tr_int(row, TR_MTP_LAYERS) > 0;
}

static bool read_pipeline(tr_job *job, tr_step *step, tr_error *error) {
  tr_row *row = job->row;
  tr_pipeline_spec *spec = &step->pipeline;
  if (spec->interleave == 1 && tr_fixed_interleave(spec->schedule))
    spec->interleave = tr_fixed_interleave(spec->schedule);
  if (step->listed && !take_listed_order(row, step, error))
    return false;
  tr_set_integer(row, TR_INTERLEAVE, spec->interleave);
  return (!tr_has(row, TR_LAYER_SPLIT) || is_balanced(row) || read_split(job, step, error)) &&
         tr_check_pipeline(step, error);
}

static const char *spell_split(tr_arena *arena, const int *split, int chunks) {
  char *text = TR_ARRAY(arena, char, chunks *(int64_t)sizeof "4096"), *end = text;
  for (int chunk = 0; chunk < chunks; chunk++) {
    for (int place = 1000; place; place /= 10) /* a search spells thousands: no printf */
      if (split[chunk] >= place || place == 1)
        *end++ = (char)('0' + split[chunk] / place % 10);
    *end++ = chunk + 1 < chunks ? '+' : '\0';
  }
  return text;
}

bool tr_settle_split(tr_job *job, tr_step *step, tr_error *error) {
  if (!is_balanced(job->row))
    return true;
  const int *split = tr_balance_layers(tr_job_site(job), step, error);
  if (!split)
    return false;
  bool is_even = true;
  for (int chunk = 0; chunk < tr_count_chunks(step); chunk++)
    is_even &= split[chunk] == tr_chunk_layers(step, chunk);
  if (is_even && job->options.has_even_split && tr_has(job->row, TR_LAYER_SPLIT))
    return tr_impossible(error, "the even split is balanced");
  tr_set_text(job->row, TR_LAYER_SPLIT,
              is_even ? NULL : spell_split(job->arena, split, tr_count_chunks(step)));
  if (!is_even)
    take_split(step, split);
  return true;
}

/* ---- The step */

/* The field `mode` lists best before the layouts. */
tr_tensor_mode tr_asked_mode(const tr_row *row) {
  return tr_has(row, TR_MODE) ? (tr_tensor_mode)tr_max(tr_choice(row, TR_MODE) - 1, 0) : TR_MODE_1D;
}

bool tr_read_step(tr_job *job, tr_step *step, tr_error *error) {
  tr_row *row = job->row;
  tr_software software = tr_job_software(job);
  bool flash2 = software.has_only_flash2 || tr_is(row, TR_ATTENTION, "flash2");
  *step = (tr_step){{.seq = tr_int(row, TR_SEQ),
                     .microbatch = tr_int(row, TR_MICROBATCH),
                     .mode = tr_asked_mode(row),
                     .tp = tr_int(row, TR_TP),
                     .depth = tr_int(row, TR_DEPTH),
                     .schedule = (tr_schedule)tr_choice(row, TR_TP_OVERLAP),
                     .sequence_parallel = tr_flag(row, TR_SEQUENCE_PARALLEL),
                     .unfused = tr_is(row, TR_ATTENTION, "unfused"),
                     .generation = flash2 ? TR_FLASH2 : TR_FLASH,
                     .software = software},
                    .pipeline = {tr_choice(row, TR_PIPELINE_SCHEDULE), tr_int(row, TR_PP),
                                 tr_int(row, TR_INTERLEAVE)},
                    .listed = job->question->pipeline};
  return tr_read_transformer(job, &step->sharded.model, error) && read_types(job, step, error) &&
         read_scaling(job, &step->sharded, error) && read_straggler(row, step, error) &&
         read_mesh(row, step, error) && tr_read_experts(job, step, error) &&
         read_batch(row, step, error) && read_sharding(row, step, error) &&
         read_recomputation(row, step, error) && read_pipeline(job, step, error);
}
