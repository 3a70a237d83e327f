/* The op `step`: one training step of a transformer. */
#include "sim/ops/step/step.h"
#include "model/machine/framework.h"
#include "sim/ops/step/run.h"
#include "sim/schedule/step/memo.h"
#include "sim/schedule/step/read/bounds.h"

#include <math.h>

/* ---- Mode best */

static bool is_better(const tr_job *job, const tr_software *software, const tr_step_estimate *a,
                      const tr_step_estimate *b) {
  bool a_fits = tr_headroom_bytes(job, software, &a->memory) >= 0;
  bool b_fits = tr_headroom_bytes(job, software, &b->memory) >= 0;
  return a_fits != b_fits ? a_fits : a->work.time_s < b->work.time_s;
}

/* The layout with the least estimate, among those that fit if any does. The settings that only 1d
 * has apply to 1d alone. If none can run, the step stays in 1d, which will say why. */
static void choose_mode(tr_job *job, tr_step *step) {
  const tr_step asked = *step;
  tr_step_estimate best = {{INFINITY}, {.total_bytes = INFINITY}}, figures;
  tr_error declined;
  step->sharded.depth = 0;
  for (tr_tensor_mode mode = TR_MODE_1D; mode <= TR_MODE_3D; mode++)
    for (int side = 1; side == 1 || (mode == TR_MODE_2_5D && side * side < asked.sharded.tp);
         side++) {
      tr_step tried = asked;
      tr_sharded_model *sharded = &tried.sharded;
      sharded->mode = mode;
      sharded->depth = mode != TR_MODE_2_5D  ? 0
                       : asked.sharded.depth ? asked.sharded.depth
                                             : sharded->tp / (side * side);
      if (mode != TR_MODE_1D) {
        sharded->sequence_parallel = false;
        sharded->schedule = TR_SCHEDULE_SERIAL;
      }
      bool only_replicates = mode == TR_MODE_2_5D && sharded->depth == sharded->tp;
      if (!only_replicates && tr_estimate_step(tr_job_site(job), &tried, &figures, &declined) &&
          is_better(job, &sharded->software, &figures, &best)) {
        best = figures;
        *step = tried;
      }
    }
}

/* ---- The answer */

static const tr_model_size *size_model(tr_job *job, const tr_sharded_model *sharded,
                                       tr_error *error) {
  struct {
    tr_transformer model;
    int64_t seq;
  } key;
  memset(&key, 0, sizeof key);
  key.model = sharded->model;
  key.seq = sharded->seq;
  void **known = tr_recall(tr_job_site(job), "model", &key, sizeof key);
  tr_model_size size;
  if (!*known && tr_size_model(job->arena, sharded, &size, error))
    *known = tr_keep(tr_job_memo_arena(job), &size, sizeof size);
  return *known;
}

static void report(tr_job *job, const tr_software *software, const tr_step_estimate *figures,
                   const tr_model_size *model, tr_timing timing) {
  tr_row *row = job->row;
  double tokens = (double)tr_integer(row, TR_GLOBAL_BATCH) * (double)tr_integer(row, TR_SEQ);
  double rank_flops = tokens * model->flops_per_token / job->cluster.ranks;
  double bound_s = rank_flops / job->machine->chip.peak_flops[tr_job_dtype(job)];
  double time_s = timing.summary.time_s;
  timing.peak_bytes = tr_whole_bytes(figures->memory.total_bytes);
  tr_job_report(job, &timing, bound_s);
  tr_set_integer(row, TR_PARAMETERS, llround(model->parameters));
  tr_set_integer(row, TR_ACTIVE_PARAMETERS, llround(model->active_parameters));
  tr_set_real(row, TR_TOKENS_PER_S, tokens / time_s);
  tr_set_real(row, TR_TFLOPS, rank_flops / time_s / 1e12);
  tr_set_real(row, TR_MFU, bound_s / time_s);
  TR_EACH_FIELD (kind, TR_ROLE_TIME_KIND)
    tr_set_real(row, kind,
                tr_microseconds(fmax(figures->work.spent_s[tr_fields[kind].account], 0)));
  for (tr_memory_kind kind = 0; kind < TR_MEMORY_KINDS; kind++)
    tr_set_integer(row, TR_WEIGHTS_BYTES + kind, tr_whole_bytes(figures->memory.bytes[kind]));
  tr_report_fit(job, software, &figures->memory);
}

static bool answer_with_bounds(tr_job *job, const tr_step *step, tr_error *error) {
  tr_step_bound bound;
  if (!tr_bound_step(tr_job_site(job), step, job->options.left_open,
                     tr_headroom_bytes(job, &step->sharded.software, &(tr_step_memory){0}), &bound,
                     error))
    return false;
  tr_set_real(job->row, TR_TIME_US, tr_microseconds(bound.time_s));
  tr_set_integer(job->row, TR_PEAK_MEMORY_BYTES, tr_whole_bytes(bound.memory.total_bytes));
  tr_report_fit(job, &step->sharded.software, &bound.memory);
  return true;
}

/* The runs of ranks that each axis spans, smallest first, which a rack should take whole. */
static void name_blocks(tr_job *job, const tr_mesh *mesh) {
  for (int count = 0, last = 1; count < TR_MAX_BLOCKS; count++) {
    int next = 0;
    for (const tr_group *axis = mesh->groups; axis < mesh->groups + TR_AXIS_COUNT; axis++) {
      int span = axis->stride * axis->size;
      next = span > last && span % last == 0 && (!next || span < next) ? span : next;
    }
    if (!(last = job->blocks[count] = next))
      return;
  }
}

static bool settle_step(tr_job *job, tr_step *step, tr_error *error) {
  job->sustained = true;
  if (!tr_has(job->row, TR_MEMORY_RESERVE))
    tr_set_integer(job->row, TR_MEMORY_RESERVE, tr_whole_bytes(job->machine->chip.reserve_bytes));
  if (!tr_read_step(job, step, error))
    return false;
  name_blocks(job, &step->mesh);
  tr_pace_machine(job);
  if (!tr_job_place(job, error))
    return false;
  tr_settle_dispatcher(job, &step->sharded);
  if (tr_is(job->row, TR_MODE, "best")) {
    choose_mode(job, step);
    if (step->sharded.depth)
      tr_set_integer(job->row, TR_DEPTH, step->sharded.depth);
  }
  tr_set_text(job->row, TR_CHOSEN_MODE, tr_tensor_mode_names[step->sharded.mode]);
  return tr_settle_split(job, step, error);
}

static bool answer(tr_job *job, tr_error *error) {
  tr_step step;
  tr_step_estimate figures;
  if (!tr_check_run(job->row, error) || !settle_step(job, &step, error))
    return false;
  if (job->options.bounds)
    return answer_with_bounds(job, &step, error);
  if (!tr_estimate_step(tr_job_site(job), &step, &figures, error))
    return false;
  const tr_model_size *model = size_model(job, &step.sharded, error);
  tr_timing timing = {.summary = tr_work_summary(&figures.work)};
  if (!model || (!tr_job_estimates(job) && !tr_simulate_step(job, &step, &figures, &timing, error)))
    return false;
  report(job, &step.sharded.software, &figures, model, timing);
  if (!tr_plan_run(job, error))
    return false;
  return (!job->options.explain || tr_explain_step(job, &step, &figures, error)) &&
         (!job->options.verify || tr_verify_step(job, &step, error));
}

const tr_op tr_step_op = {
    .name = "step",
    .summary = "one training step of a transformer, with its memory",
    .example = "--machine h100-sxm --model llama3-70b --seq 8192 --global-batch 256 --ranks 256 "
               "--tp 8 --pp 4 --zero 1 --sequence-parallel true",
    .fields =
        (const tr_op_field[]){
            {TR_MODEL},
            {TR_LAYERS},
            {TR_HIDDEN},
            {TR_FFN},
            {TR_HEADS},
            {TR_KV_HEADS},
            {TR_HEAD_DIM},
            {TR_VOCAB},
            {TR_MLP},
            {TR_DROPOUT},
            {TR_TIED},
            {TR_BIASES},
            {TR_QK_NORM},
            {TR_WINDOW},
            {TR_FULL_EVERY},
            {TR_EXPERTS},
            {TR_TOP_K},
            {TR_EXPERT_FFN},
            {TR_SHARED_EXPERTS},
            {TR_DENSE_LAYERS},
            {TR_MTP_LAYERS},
            {TR_Q_RANK},
            {TR_KV_RANK},
            {TR_ROPE_DIM},
            {TR_V_HEAD_DIM},
            {TR_LORA_RANK},
            {TR_FRAMEWORK, TR_DEFAULT_FRAMEWORK},
            {TR_SCALING},
            {TR_ATTENTION, "flash"},
            {TR_SEQ, .required = true},
            {TR_GLOBAL_BATCH, .required = true},
            {TR_MICROBATCH, "1"},
            {TR_RANKS, .required = true},
            {TR_TP, "1"},
            {TR_CP, "1"},
            {TR_CP_MODE, "ring"},
            {TR_PP, "1"},
            {TR_DP},
            {TR_EP, "1"},
            {TR_EXPERT_TP, "1"},
            {TR_DISPATCHER, "auto"},
            {TR_NODE_LIMIT},
            {TR_EP_OVERLAP, "false"},
            {TR_IMBALANCE, "1"},
            {TR_INTERLEAVE, "1"},
            {TR_PIPELINE_SCHEDULE, "1f1b"},
            {TR_PIPELINE_FILE},
            {TR_LAYER_SPLIT},
            {TR_ORDER, "tp-dp-pp"},
            {TR_MODE, "1d"},
            {TR_DEPTH},
            {TR_SEQUENCE_PARALLEL, "false"},
            {TR_TP_OVERLAP, "serial"},
            {TR_RECOMPUTE, "none"},
            {TR_RECOMPUTE_LAYERS},
            {TR_RECOMPUTE_MODULES},
            {TR_ZERO, "0"},
            {TR_SHARD_SIZE},
            {TR_GRAD_OVERLAP, "true"},
            {TR_GRAD_DTYPE},
            {TR_FP8_WEIGHTS, "false"},
            {TR_STRAGGLER, "1"},
            {TR_MEMORY_RESERVE},
            TR_RUN_FIELDS,
            TR_PLACEMENT_FIELDS,
            {0},
        },
    .answer = answer,
    .packs_fp4 = true,
    .all_values = tr_list_step_values,
};
