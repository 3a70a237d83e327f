#include "sim/ops/answer/job.h"

#include "model/base/text.h"
#include "model/layout/grouping.h"
#include "model/machine/rack.h"
#include "sim/schedule/estimate.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* About a minute of the engine's time. */
static const double most_messages = 5e8;

/* Each takes up to 2.5 kB, of the 8 GiB that a question has. */
static const double most_messages_in_flight = 3e6;

static bool read_comm_group(const tr_row *row, tr_group *group, tr_error *error) {
  if (!tr_has(row, TR_WORLD))
    return tr_refuse(error, "comm_group needs world, the number of all ranks");
  if (tr_has(row, TR_STRIDE))
    return tr_refuse(error, "give stride or comm_group, not both");
  if (!tr_comm_group_parse(tr_text(row, TR_COMM_GROUP), tr_int(row, TR_WORLD), group, error))
    return false;
  return !tr_has(row, TR_RANKS) || tr_int(row, TR_RANKS) == group->size ||
         tr_impossible(error, "ranks: the groups of comm_group %s have %d ranks, not %d",
                       tr_text(row, TR_COMM_GROUP), group->size, tr_int(row, TR_RANKS));
}

static bool read_groups(const tr_row *row, tr_group *group, int *world, tr_error *error) {
  *world = tr_int(row, TR_WORLD);
  if (tr_has(row, TR_COMM_GROUP))
    return read_comm_group(row, group, error);
  if (tr_has(row, TR_STRIDE) && !*world)
    return tr_refuse(error, "stride needs world, the number of all ranks");
  if (!tr_has(row, TR_RANKS) && !*world)
    return tr_refuse(error, "ranks is required for %s", tr_text(row, TR_OP));
  group->stride = (int)tr_max(tr_int(row, TR_STRIDE), 1);
  group->size =
      tr_has(row, TR_RANKS) ? tr_int(row, TR_RANKS) : (int)tr_max(*world / group->stride, 1);
  *world = *world ? *world : group->size;
  return tr_check_grouping(*world, group, error);
}

/* Unless the op knows better, the blocks are those that the groups span. */
static void list_blocks(const tr_job *job, tr_placement *placement) {
  memcpy(placement->blocks, job->blocks, sizeof job->blocks);
  if (!placement->blocks[0])
    placement->blocks[0] = job->group.stride * job->group.size;
}

static void explain_racks(tr_job *job, tr_placement placement) {
  const tr_tier *rack = job->cluster.tiers;
  if (!job->options.explain || !job->cluster.tier_count || !rack->level->host_size)
    return;
  tr_add_integer(job->arena, job->answer->details, "chips_per_rack", rack->used);
  int size = rack->level->size;
  if (job->cluster.tier_count > 1 && rack->used < size && tr_fills_racks(rack->level, placement))
    tr_job_note(job,
                "The job uses %d of a rack's %d chips, in %d racks, as a scheduler would place it; "
                "ranks_per_node %d packs them.",
                rack->used, size, (int)tr_ceil_div(placement.ranks, rack->used), size);
}

bool tr_job_place(tr_job *job, tr_error *error) {
  tr_placement placement = {1, tr_int(job->row, TR_RANKS_PER_NODE), job->mapping};
  job->group = TR_ALONE;
  if (tr_has(job->row, TR_RANKS) ||
      tr_op_field_of(tr_find_op(tr_text(job->row, TR_OP), error), TR_RANKS)) {
    if (!read_groups(job->row, &job->group, &placement.ranks, error))
      return false;
    tr_set_integer(job->row, TR_RANKS, job->group.size);
  }
  list_blocks(job, &placement);
  if (!tr_place(job->arena, job->machine, placement, &job->cluster, error)) {
    job->cluster = (tr_cluster){job->machine};
    return false;
  }
  job->answer->level = tr_outermost_tier(&job->cluster, job->group);
  explain_racks(job, placement);
  return true;
}

/* Of one rank, in the plan or the busiest that it calls. The mean bounds a root's many lanes. */
static double messages_in_flight(const tr_plan *plan) {
  double most = fmin(plan->transport.lanes, plan->estimate.messages_per_rank);
  for (const tr_callee *callee = plan->callees; callee; callee = callee->next)
    most = fmax(most, messages_in_flight(callee->plan));
  return most;
}

static bool check_size(const tr_job *job, const tr_plan *plan, bool folds, tr_error *error) {
  double sent = plan->estimate.messages_per_rank, in_flight = messages_in_flight(plan);
  int ranks = job->cluster.ranks;
  if (folds && (sent * ranks > most_messages || in_flight * ranks > most_messages_in_flight))
    ranks = tr_count_representatives(tr_job_site(job), plan);
  const char *remedy = folds ? "fidelity estimate" : "fold auto or fidelity estimate";
  if (sent * ranks > most_messages)
    return tr_impossible(error, "this would simulate %.2g messages, and the limit is %.0g; use %s",
                         sent * ranks, most_messages, remedy);
  return in_flight * ranks <= most_messages_in_flight ||
         tr_impossible(error,
                       "this would hold %.2g messages in memory at once, and the limit is %.0g; "
                       "use %s",
                       in_flight * ranks, most_messages_in_flight, remedy);
}

typedef struct {
  const tr_ask_options *asked;
  int64_t expected_us;
} watched_run;

static void report_time(void *context, int64_t now_ps) {
  const watched_run *run = context;
  run->asked->report(run->asked->context, now_ps / 1000000, run->expected_us);
}

bool tr_job_time(tr_job *job, const tr_plan *plan, tr_timing *timing, tr_error *error) {
  if (tr_job_estimates(job)) {
    *timing = (tr_timing){plan, plan->estimate, tr_estimate_memory(plan)};
    return true;
  }
  watched_run run = {&job->options, (int64_t)fmin(ceil(plan->estimate.time_s * 1e6), 1e15)};
  tr_engine_options options = {tr_is(job->row, TR_FOLD, "auto"), job->sustained, job->options.trace,
                               .report = job->options.report ? report_time : NULL, .context = &run};
  tr_outcome *outcome = TR_NEW(job->arena, tr_outcome);
  if (!check_size(job, plan, options.fold, error) ||
      !tr_simulate(job->arena, &job->cluster, &(tr_callee){plan, job->group}, options, outcome,
                   error))
    return false;
  *timing =
      (tr_timing){plan, tr_summarise(outcome, job->cluster.ranks), outcome->peak_bytes, outcome};
  return true;
}

void tr_job_note(tr_job *job, const char *format, ...) {
  if (!job->options.explain)
    return;
  char note[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(note, sizeof note, format, arguments);
  va_end(arguments);
  *TR_PUSH(job->arena, &job->answer->notes) = tr_format(job->arena, "%s", note);
}

bool tr_job_proof_site(tr_job *job, int ranks, tr_site *site, tr_error *error) {
  *site = tr_job_site(job);
  if (ranks == job->group.size)
    return true;
  tr_cluster *cluster = TR_NEW(job->arena, tr_cluster);
  site->cluster = cluster;
  site->group = (tr_group){1, ranks};
  return tr_place(job->arena, job->machine,
                  (tr_placement){ranks, tr_int(job->row, TR_RANKS_PER_NODE)}, cluster, error);
}

bool tr_job_prove(tr_job *job, tr_proof *proof, const char *smaller, tr_error *error) {
  if (!tr_prove(proof, error))
    return tr_error_at(error, "verification failed");
  tr_set_integer(job->row, TR_VERIFIED, true);
  tr_set_text(job->row, TR_VERIFIED_ON, smaller ? "smaller shape" : "timed plan");
  if (smaller)
    tr_job_note(
        job, "Verified on a smaller shape, %s, with the timed plan's own choices.%s", smaller,
        job->machine->chip.kind == TR_CHIP_IPU ? " Any dense matmul is split over the tiles anew."
                                               : "");
  return true;
}
