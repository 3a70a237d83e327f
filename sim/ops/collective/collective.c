/* The seven collective ops. A buffer's rows are bytes, so any size can be asked. */
#include "model/base/text.h"
#include "sim/ops/answer/search.h"
#include "sim/ops/collective/proof.h"

static bool read_spec(const tr_job *job, tr_collective *spec, tr_error *error) {
  const tr_row *row = job->row;
  *spec = (tr_collective){
      (tr_collective_kind)tr_find_name(tr_collective_names, tr_text(row, TR_OP)),
      tr_integer(row, TR_BYTES),
      .cols = 1,
      .element_bytes = 1,
      .algorithm = (tr_algorithm)tr_choice(row, TR_ALGORITHM),
      .protocol = tr_is(row, TR_PROTOCOL, "auto") ? NULL : tr_text(row, TR_PROTOCOL),
      .rings = tr_int(row, TR_RINGS),
      .matrix = job->question->entries,
      .custom = job->options.custom,
  };
  if (tr_has(row, TR_BYTES) != tr_has(row, TR_MATRIX))
    return true;
  return tr_refuse(error, spec->matrix ? "give bytes or matrix, not both"
                                       : "bytes or matrix is required for all_to_all");
}

static const tr_candidate *search_algorithms(tr_job *job, tr_collective spec, tr_error *error) {
  tr_search search = {job, "algorithm"};
  bool all = spec.algorithm == TR_ALGORITHM_BEST && !spec.custom;
  tr_algorithm last = all ? TR_ALGORITHM_COUNT - 1 : spec.algorithm;
  for (spec.algorithm += all; spec.algorithm <= last; spec.algorithm++) {
    const tr_collective_plan *built = tr_plan_collective(tr_job_site(job), spec, error);
    if (!tr_search_try(&search, tr_algorithm_names[spec.algorithm], (const tr_plan *)built, error))
      return NULL;
  }
  return tr_search_finish(&search, 0, error);
}

/* What the busiest rank sends or receives. */
static double traffic_bound_s(const tr_job *job, const tr_entries *matrix) {
  int ranks = job->group.size;
  int64_t *bytes = TR_ARRAY(job->arena, int64_t, 2 * (int64_t)ranks), most = 0;
  for (int64_t i = 0; i < matrix->list.count; i++) {
    tr_entry entry = matrix->list.items[i];
    int64_t *sent = &bytes[entry.row], *received = &bytes[ranks + entry.col];
    if (entry.row != entry.col) {
      *sent = tr_sum(*sent, entry.value);
      *received = tr_sum(*received, entry.value);
      most = tr_max(most, tr_max(*sent, *received));
    }
  }
  return most ? (double)most / tr_ingress_bandwidth(&job->cluster, job->answer->level) : 0;
}

static void explain(tr_job *job, const tr_collective *spec) {
  const char *algorithm = tr_text(job->row, TR_CHOSEN_ALGORITHM);
  if (spec->rings && !tr_has(job->row, TR_RINGS))
    tr_add_integer(job->arena, job->answer->details, "rings", spec->rings);
  if (!spec->rings && tr_has(job->row, TR_RINGS))
    tr_job_note(job, "rings has no effect on %s here.", algorithm);
  if (!spec->protocol && !tr_is(job->row, TR_PROTOCOL, "auto"))
    tr_job_note(job, "protocol has no effect on %s here.", algorithm);
}

static void report(tr_job *job, const tr_timing *timing) {
  const tr_collective *spec = &((const tr_collective_plan *)timing->plan)->spec;
  tr_job_report(job, timing,
                spec->matrix ? traffic_bound_s(job, spec->matrix)
                             : tr_collective_bound_s(tr_job_site(job), spec->kind, spec->bytes));
  tr_set_text(job->row, TR_CHOSEN_ALGORITHM,
              spec->custom ? spec->custom->name : tr_algorithm_names[spec->algorithm]);
  tr_set_text(job->row, TR_CHOSEN_PROTOCOL, spec->protocol);
  if (job->options.explain)
    explain(job, spec);
  if (timing->summary.time_s > 0) {
    double algbw_gbps = spec->bytes / timing->summary.time_s / 1e9;
    tr_set_real(job->row, TR_ALGBW_GBPS, algbw_gbps);
    tr_set_real(job->row, TR_BUSBW_GBPS, algbw_gbps * tr_bus_factor(spec->kind, job->group.size));
  }
}

static bool answer(tr_job *job, tr_error *error) {
  tr_collective spec;
  if (!read_spec(job, &spec, error) || !tr_job_place(job, error))
    return false;
  const tr_candidate *winner = search_algorithms(job, spec, error);
  if (!winner)
    return false;
  report(job, &winner->timing);
  return !job->options.verify ||
         tr_verify_collective(job, (const tr_collective_plan *)winner->timing.plan, error);
}

// clang-format off
#define ALGORITHM_FIELDS {TR_ALGORITHM, "auto"}, {TR_PROTOCOL, "auto"}, {TR_RINGS}
// clang-format on
static const tr_op_field fields[] = {
    {TR_BYTES, .required = true}, TR_GROUP_FIELDS, ALGORITHM_FIELDS, {0}};
static const tr_op_field all_to_all_fields[] = {
    {TR_BYTES}, {TR_MATRIX}, TR_GROUP_FIELDS, ALGORITHM_FIELDS, {0}};

static const char example[] = "--machine h100-sxm --ranks 16 --bytes 256MiB --algorithm best";

const tr_op tr_all_reduce_op = {"all_reduce", "every rank gets the sum of all the buffers",
                                example,      fields,
                                answer,       .takes_custom = true};
const tr_op tr_all_gather_op = {
    "all_gather", "every rank gets every rank's block; bytes counts them all",
    example,      fields,
    answer,       .takes_custom = true};
const tr_op tr_reduce_scatter_op = {
    "reduce_scatter", "each rank gets its block of the sum; bytes counts all blocks",
    example,          fields,
    answer,           .takes_custom = true};
const tr_op tr_all_to_all_op = {
    "all_to_all", "each rank sends a block to each; bytes counts all of a rank's",
    example,      all_to_all_fields,
    answer,       .takes_custom = true};
const tr_op tr_broadcast_op = {"broadcast", "every rank gets the first rank's buffer",
                               example,     fields,
                               answer,      .takes_custom = true};
const tr_op tr_reduce_op = {"reduce", "the first rank gets the sum of all the buffers",
                            example,  fields,
                            answer,   .takes_custom = true};
const tr_op tr_sendrecv_op = {"sendrecv", "each rank sends its buffer to the next",
                              example,    fields,
                              answer,     .takes_custom = true};
