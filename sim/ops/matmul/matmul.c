/* The three collective matmul ops. */
#include "model/base/invariant.h"
#include "model/base/text.h"
#include "sim/ops/answer/search.h"
#include "sim/ops/matmul/proof.h"

#include <inttypes.h>

static const tr_field_id sides[] = {TR_M, TR_N, TR_K};

static tr_shape_op kind_of(const tr_row *row) {
  return (tr_shape_op)tr_find_name(tr_shape_op_names, tr_text(row, TR_OP));
}

static bool read_operand(const tr_row *row, tr_field_id field, tr_shape *shape, tr_error *error) {
  if (!tr_has(row, field))
    return tr_refuse(error, "%s is missing: x1 and x2 go together", tr_fields[field].name);
  return tr_parse_shape(tr_text(row, field), shape, error) ||
         tr_error_at(error, "%s", tr_fields[field].name);
}

/* Sets m, n and k from a rank's operands. */
static bool infer_sides(tr_row *row, tr_error *error) {
  tr_shape_query query = {kind_of(row), tr_int(row, TR_RANKS), .trans_a = tr_flag(row, TR_TRANS_A),
                          .trans_b = tr_flag(row, TR_TRANS_B)};
  tr_inferred inferred;
  if (!read_operand(row, TR_X1, &query.x1, error) || !read_operand(row, TR_X2, &query.x2, error) ||
      !tr_infer_shapes(&query, &inferred, error) ||
      !tr_check_concrete(&inferred, tr_fields[TR_M].most, error))
    return false;
  const int64_t sizes[] = {inferred.m, inferred.n, inferred.k};
  for (int i = 0; i < TR_COUNT(sides); i++) {
    if (tr_has(row, sides[i]) && tr_integer(row, sides[i]) != sizes[i])
      return tr_refuse(error,
                       "%s: x1 and x2 make it %" PRId64 "; give them or m, n and k, not both",
                       tr_fields[sides[i]].name, sizes[i]);
    tr_set_integer(row, sides[i], sizes[i]);
  }
  return true;
}

static bool read_spec(tr_job *job, tr_overlap *spec, tr_error *error) {
  tr_row *row = job->row;
  if ((tr_has(row, TR_X1) || tr_has(row, TR_X2)) && !infer_sides(row, error))
    return false;
  for (int i = 0; i < TR_COUNT(sides); i++)
    if (!tr_has(row, sides[i]))
      return tr_refuse(error, "%s is required for %s: give m, n and k, or x1 and x2",
                       tr_fields[sides[i]].name, tr_text(row, TR_OP));
  *spec = (tr_overlap){
      kind_of(row),
      {tr_integer(row, TR_M), tr_integer(row, TR_N), tr_integer(row, TR_K), tr_job_dtype(job),
       tr_flag(row, TR_TRANS_A), tr_flag(row, TR_TRANS_B)},
      tr_flag(row, TR_GATHER_OUT),
      (tr_schedule)tr_choice(row, TR_SCHEDULE),
      job->options.custom,
      tr_int(row, TR_CHUNKS),
      .algorithm = (tr_algorithm)tr_choice(row, TR_ALGORITHM),
      .protocol = tr_is(row, TR_PROTOCOL, "auto") ? NULL : tr_text(row, TR_PROTOCOL),
      .rings = tr_int(row, TR_RINGS),
  };
  return true;
}

static const char *schedule_name(const tr_overlap *spec) {
  return spec->custom ? spec->custom->name : tr_schedule_names[spec->schedule];
}

static bool try_schedule(tr_search *search, tr_overlap spec, tr_schedule schedule,
                         tr_error *error) {
  tr_choices algorithms = tr_search_choices(search->job, TR_ALGORITHM);
  spec.schedule = schedule;
  for (int64_t i = 0; i < algorithms.count; i++) {
    spec.algorithm = (tr_algorithm)algorithms.items[i];
    const tr_overlap_plan *built = tr_plan_overlap(tr_job_site(search->job), spec, error);
    if (!tr_search_try(search, schedule_name(&spec), (const tr_plan *)built, error))
      return false;
    if (built && built->spec.algorithm == TR_ALGORITHM_AUTO) /* it does not call the library */
      break;
  }
  return true;
}

static bool try_asked(tr_search *search, tr_overlap spec, tr_error *error) {
  if (spec.schedule != TR_SCHEDULE_BEST || spec.custom)
    return try_schedule(search, spec, spec.schedule, error);
  for (tr_schedule schedule = TR_SCHEDULE_SERIAL; schedule < TR_SCHEDULE_COUNT; schedule++) {
    if (!try_schedule(search, spec, schedule, error))
      return false;
    /* An algorithm that does not apply must not leave the win to a schedule that ignores it. */
    if (spec.algorithm > TR_ALGORITHM_BEST && !tr_search_find(search, "serial"))
      break;
  }
  return true;
}

/* The time of serial, from the search if that has tried it; 0 where it does not apply. */
static bool time_baseline(const tr_search *search, tr_overlap spec, double *time_s,
                          tr_error *error) {
  tr_search own = {search->job, "schedule"};
  bool tried = spec.schedule <= TR_SCHEDULE_SERIAL && !spec.custom;
  spec.custom = NULL;
  if (!tried &&
      !(try_schedule(&own, spec, TR_SCHEDULE_SERIAL, error) && tr_search_time(&own, error)))
    return false;
  search = tried ? search : &own;
  const tr_candidate *serial = tr_search_find(search, "serial");
  *time_s = serial ? serial->timing.summary.time_s : 0;
  if (!serial)
    tr_job_note(search->job, "No speedup, as serial does not apply (%s).",
                search->candidates.items[0].reason);
  return true;
}

static void explain(tr_job *job, const tr_overlap_plan *chosen) {
  static const char *const keys[] = {"x", "w", "y", "gathered"};
  TR_ASSERT_ROWS(keys, TR_GATHERED);
  const tr_overlap *spec = &chosen->spec;
  tr_node *details = job->answer->details;
  tr_node *shards = tr_add_node(job->arena, details, "shards", TR_NODE_MAP);
  for (int i = 0; i < chosen->plan.arguments; i++)
    tr_add_pair(job->arena, shards, keys[i], chosen->plan.buffers[i].rows,
                chosen->plan.buffers[i].cols);
  if (spec->chunks) {
    tr_node *rows = tr_add_node(job->arena, details, "chunk_rows", TR_NODE_LIST);
    for (int tile = 0; tile < spec->chunks; tile++)
      tr_add_integer(job->arena, rows, NULL, tr_tile(&chosen->tiles, tile).size);
  }
  tr_field_id cut = spec->kind == TR_SHAPE_AG_MATMUL ? TR_N : TR_K;
  if (tr_integer(job->row, cut) % chosen->plan.ranks)
    tr_job_note(job, "%d ranks do not divide %s, so every shard is padded to the longest.",
                chosen->plan.ranks, tr_fields[cut].name);
}

static void note_idle_fields(tr_job *job, const tr_overlap *spec) {
  const tr_row *row = job->row;
  bool calls_library = spec->algorithm != TR_ALGORITHM_AUTO;
  bool is_ring = spec->schedule == TR_SCHEDULE_RING || spec->schedule == TR_SCHEDULE_BIDIRECTIONAL;
  const struct {
    tr_field_id field;
    bool idle;
  } fields[] = {
      {TR_ALGORITHM, !calls_library && !tr_is(row, TR_ALGORITHM, "auto")},
      {TR_PROTOCOL, !spec->protocol && !tr_is(row, TR_PROTOCOL, "auto")},
      {TR_RINGS, !(calls_library ? spec->rings : is_ring) && tr_has(row, TR_RINGS)},
      {TR_CHUNKS, !spec->chunks && tr_has(row, TR_CHUNKS)},
  };
  for (int i = 0; i < TR_COUNT(fields); i++)
    if (fields[i].idle)
      tr_job_note(job, "%s has no effect on %s here.", tr_fields[fields[i].field].name,
                  schedule_name(spec));
}

static void report(tr_job *job, const tr_timing *timing, double serial_s) {
  const tr_overlap_plan *chosen = (const tr_overlap_plan *)timing->plan;
  const tr_overlap *spec = &chosen->spec;
  tr_row *row = job->row;
  double time_s = timing->summary.time_s;
  tr_job_report(job, timing, tr_overlap_bound_s(tr_job_site(job), spec));
  tr_set_text(row, TR_CHOSEN_SCHEDULE, schedule_name(spec));
  if (spec->chunks)
    tr_set_integer(row, TR_CHOSEN_CHUNKS, spec->chunks);
  if (spec->algorithm != TR_ALGORITHM_AUTO)
    tr_set_text(row, TR_CHOSEN_ALGORITHM, tr_algorithm_names[spec->algorithm]);
  tr_set_text(row, TR_CHOSEN_PROTOCOL, spec->protocol);
  if (time_s > 0)
    tr_set_real(row, TR_TFLOPS, tr_gemm_flops(spec->gemm) / job->group.size / time_s / 1e12);
  if (time_s > 0 && serial_s > 0)
    tr_set_real(row, TR_SPEEDUP, serial_s / time_s);
  if (job->options.explain)
    explain(job, chosen);
  note_idle_fields(job, spec);
}

static bool answer(tr_job *job, tr_error *error) {
  tr_overlap spec;
  tr_search search = {job, "schedule", .baseline = "serial"};
  double serial_s;
  if (!tr_job_place(job, error) || !read_spec(job, &spec, error) ||
      !try_asked(&search, spec, error) || !tr_search_time(&search, error) ||
      !time_baseline(&search, spec, &serial_s, error))
    return false;
  const tr_candidate *winner = tr_search_finish(&search, serial_s, error);
  if (!winner)
    return false;
  report(job, &winner->timing, serial_s);
  return !job->options.verify ||
         tr_verify_matmul(job, (const tr_overlap_plan *)winner->timing.plan, error);
}

static bool all_values(tr_arena *arena, const tr_question *question, tr_field_id field,
                       tr_values *values) {
  if (field != TR_SCHEDULE)
    return false;
  for (tr_schedule schedule = TR_SCHEDULE_SERIAL; schedule < TR_SCHEDULE_COUNT; schedule++)
    if (tr_has_schedule(kind_of(&question->row), schedule))
      *TR_PUSH(arena, values) = (tr_value){true, .text = tr_schedule_names[schedule]};
  return true;
}

// clang-format off
#define OPERAND_FIELDS {TR_M}, {TR_N}, {TR_K}, {TR_X1}, {TR_X2}, {TR_TRANS_A, "false"}, {TR_TRANS_B, "false"}
#define SCHEDULE_FIELDS {TR_SCHEDULE, "best"}, {TR_CHUNKS}, {TR_ALGORITHM, "auto"}, {TR_PROTOCOL, "auto"}, {TR_RINGS}
// clang-format on
static const tr_op_field gather_fields[] = {
    OPERAND_FIELDS, {TR_GATHER_OUT, "false"}, TR_GROUP_FIELDS, SCHEDULE_FIELDS, {0}};
static const tr_op_field reduce_fields[] = {OPERAND_FIELDS, TR_GROUP_FIELDS, SCHEDULE_FIELDS, {0}};

const tr_op tr_ag_matmul_op = {
    "ag_matmul",
    "all-gather, then matmul: a rank holds m/P x k and k x n/P, and gets m x n/P",
    "--machine h100-sxm --ranks 8 --m 8192 --n 28672 --k 8192",
    gather_fields,
    answer,
    all_values,
    .takes_custom = true,
};
const tr_op tr_matmul_rs_op = {
    "matmul_rs",
    "matmul, then reduce-scatter: a rank holds m x k/P and k/P x n, and gets m/P x n",
    "--machine h100-sxm --ranks 8 --m 8192 --n 8192 --k 28672",
    reduce_fields,
    answer,
    all_values,
    .takes_custom = true,
};
const tr_op tr_matmul_ar_op = {
    "matmul_ar",
    "matmul, then all-reduce: a rank holds m x k/P and k/P x n, and gets m x n",
    "--machine h100-sxm --ranks 8 --m 8192 --n 8192 --k 28672",
    reduce_fields,
    answer,
    all_values,
    .takes_custom = true,
};
