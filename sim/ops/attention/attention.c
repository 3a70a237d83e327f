/* The op `attention`: the fused core of attention on one chip. */
#include "sim/ops/answer/kernels.h"
#include "sim/schedule/gemm.h"

static tr_attention read_attention(tr_job *job) {
  tr_row *row = job->row;
  if (!tr_has(row, TR_KV_HEADS))
    tr_set_integer(row, TR_KV_HEADS, tr_integer(row, TR_HEADS));
  if (!tr_has(row, TR_V_HEAD_DIM))
    tr_set_integer(row, TR_V_HEAD_DIM, tr_integer(row, TR_HEAD_DIM));
  return (tr_attention){
      .batch = tr_integer(row, TR_BATCH),
      .heads = tr_integer(row, TR_HEADS),
      .kv_heads = tr_integer(row, TR_KV_HEADS),
      .queries = tr_integer(row, TR_SEQ),
      .keys = tr_integer(row, TR_SEQ),
      .head_dim = tr_integer(row, TR_HEAD_DIM),
      .v_head_dim = tr_integer(row, TR_V_HEAD_DIM),
      .window = tr_integer(row, TR_WINDOW),
      .dtype = tr_job_dtype(job),
      .causal = tr_flag(row, TR_CAUSAL),
      .generation = tr_is(row, TR_ATTENTION, "flash2") ? TR_FLASH2 : TR_FLASH,
      .kv_write = tr_flag(row, TR_KV_WRITE),
  };
}

static bool check(const tr_job *job, const tr_attention *attention, tr_error *error) {
  const tr_row *row = job->row;
  if (attention->heads % attention->kv_heads)
    return tr_impossible(error, "kv_heads: %d does not divide the %d heads",
                         tr_int(row, TR_KV_HEADS), tr_int(row, TR_HEADS));
  if (attention->window && !attention->causal)
    return tr_impossible(error, "window: only causal attention has one");
  if (attention->kv_write && !tr_is(row, TR_PASS, "forward"))
    return tr_impossible(error, "kv_write: a serving kernel has no backward pass");
  if (tr_is(row, TR_ATTENTION, "unfused"))
    return tr_impossible(error, "attention: this op is the fused kernel; only a step runs unfused");
  if (attention->generation == TR_FLASH2 && tr_dtype_bytes(attention->dtype) != 2)
    return tr_impossible(error, "attention: flash2 has only bf16 and fp16");
  return tr_check_peak(job->machine, attention->dtype, error);
}

/* Returns its flops. */
static double add_pass(tr_action_list *list, tr_attention attention) {
  tr_enqueue_kernel(list, tr_attention_kernel(attention), NULL, 0);
  return (double)(attention.batch * attention.heads) * tr_attended_pairs(&attention) *
         tr_flops_per_pair(&attention);
}

static void note_flat_efficiency(tr_job *job) {
  const tr_attention_fit *fit = &job->machine->chip.gpu.attention;
  if (fit->flat_efficiency > 0 || fit->flat_backward_efficiency > 0)
    tr_job_note(job,
                "%s gives attention a flat share of the peak, whatever the kernel; remove its "
                "attention_efficiency keys for the model of tiles.",
                job->machine->name);
}

static bool answer(tr_job *job, tr_error *error) {
  tr_attention attention = read_attention(job);
  if (!check(job, &attention, error) || !tr_job_place(job, error))
    return false;
  tr_action_list *list = tr_action_list_new(tr_job_site(job), "attention");
  double flops = 0;
  if (!tr_is(job->row, TR_PASS, "backward"))
    flops += add_pass(list, attention);
  attention.backward = !tr_is(job->row, TR_PASS, "forward");
  if (attention.backward)
    flops += add_pass(list, attention);
  tr_hold_bytes(list, "operands", tr_attention_bytes(&attention));
  note_flat_efficiency(job);
  return tr_answer_kernels(job, list, flops, error);
}

const tr_op tr_attention_op = {
    .name = "attention",
    .summary = "fused attention on one chip, without its projections",
    .example = "--machine h100-sxm --batch 2 --seq 8192 --heads 32 --kv-heads 8 --head-dim 128",
    .fields =
        (const tr_op_field[]){
            {TR_BATCH, .required = true},
            {TR_SEQ, .required = true},
            {TR_HEADS, .required = true},
            {TR_HEAD_DIM, .required = true},
            {TR_KV_HEADS},
            {TR_V_HEAD_DIM},
            {TR_WINDOW, "0"},
            {TR_CAUSAL, "true"},
            {TR_PASS, "forward"},
            {TR_ATTENTION, "flash"},
            {TR_KV_WRITE, "false"},
            {0},
        },
    .answer = answer,
};
