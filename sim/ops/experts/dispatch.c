/* The ops `dispatch` and `combine`: tokens on their way to their experts' ranks, and back. */
#include "sim/ops/answer/search.h"
#include "sim/ops/experts/proof.h"

/* A narrow row travels with its blocks' scales. */
static tr_dispatch read_dispatch(const tr_job *job) {
  const tr_row *row = job->row;
  tr_dtype dtype = tr_job_dtype(job);
  tr_scaling scaling = dtype == TR_FP4       ? TR_SCALING_MX
                       : tr_is_narrow(dtype) ? TR_SCALING_BLOCKWISE
                                             : TR_UNSCALED;
  return (tr_dispatch){
      .tokens = tr_integer(row, TR_TOKENS),
      .hidden = tr_integer(row, TR_HIDDEN),
      .element_bytes = tr_scaled_bytes(dtype, scaling),
      .experts = tr_int(row, TR_EXPERTS),
      .top_k = tr_int(row, TR_TOP_K),
      .combine = tr_is(row, TR_OP, "combine"),
      .dispatcher = (tr_dispatcher)tr_choice(row, TR_DISPATCHER),
      .node_limit = tr_int(row, TR_NODE_LIMIT),
      .sms = tr_int(row, TR_SMS),
  };
}

/* Times the dispatcher that was asked for, or each. */
static const tr_dispatch_plan *search_dispatchers(tr_job *job, tr_timing *timing, tr_error *error) {
  tr_dispatch spec = read_dispatch(job);
  tr_dispatcher asked = spec.dispatcher;
  tr_search search = {job, "dispatcher"};
  const tr_dispatch_plan *built[TR_DISPATCHER_COUNT] = {0};
  for (tr_dispatcher each = TR_DISPATCHER_AUTO + 1; each < TR_DISPATCHER_COUNT; each++) {
    if (asked != TR_DISPATCHER_AUTO && asked != each)
      continue;
    spec.dispatcher = each;
    const tr_dispatch_plan *made = tr_plan_dispatch(tr_job_site(job), spec, error);
    built[search.candidates.count] = made;
    if (!tr_search_try(&search, tr_dispatcher_names[each], made ? made->plan : NULL, error))
      return NULL;
  }
  const tr_candidate *winner = tr_search_finish(&search, 0, error);
  if (!winner)
    return NULL;
  *timing = winner->timing;
  return built[winner - search.candidates.items];
}

static void note_idle_fields(tr_job *job, const tr_dispatch *spec) {
  bool plain = spec->dispatcher == TR_DISPATCHER_ALL_TO_ALL;
  if (plain && tr_has(job->row, TR_NODE_LIMIT))
    tr_job_note(job, "node_limit has no effect on all_to_all, which sends a row for each expert.");
  if ((plain || job->machine->chip.kind != TR_CHIP_GPU) && tr_has(job->row, TR_SMS))
    tr_job_note(job, "sms has no effect here: it is for the deduplicated kernel of a GPU.");
}

static bool answer(tr_job *job, tr_error *error) {
  tr_timing timing;
  const tr_dispatch_plan *winner =
      tr_job_place(job, error) ? search_dispatchers(job, &timing, error) : NULL;
  if (!winner)
    return false;
  tr_job_report(job, &timing, winner->bound_s);
  tr_set_text(job->row, TR_CHOSEN_DISPATCHER, tr_dispatcher_names[winner->spec.dispatcher]);
  note_idle_fields(job, &winner->spec);
  return !job->options.verify || tr_verify_dispatch(job, winner, error);
}

static const tr_op_field fields[] = {
    {TR_TOKENS, .required = true},
    {TR_HIDDEN, .required = true},
    {TR_EXPERTS, .required = true},
    {TR_TOP_K, .required = true},
    TR_GROUP_FIELDS,
    {TR_DISPATCHER, "deduplicated"},
    {TR_NODE_LIMIT},
    {TR_SMS},
    {0},
};

static const char example[] = "--machine h100-sxm --ranks 32 --tokens 4096 --hidden 7168 "
                              "--experts 256 --top-k 8";

const tr_op tr_dispatch_op = {"dispatch", "each rank sends its tokens to their experts' ranks",
                              example,    fields,
                              answer,     .packs_fp4 = true};
const tr_op tr_combine_op = {"combine", "the experts' results return to their tokens' ranks",
                             example,   fields,
                             answer,    .packs_fp4 = true};
