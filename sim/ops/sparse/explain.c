/* The details and the notes of a sparse answer. */
#include "model/base/invariant.h"
#include "model/base/text.h"
#include "sim/ops/sparse/sparse.h"
#include "sim/schedule/sparse/pass_costs.h"

#include <inttypes.h>
#include <math.h>

const char *tr_name_sparse_choice(tr_arena *arena, tr_sparse_choice choice) {
  static const char *const movers[] = {"", " buckets", " operands"};
  TR_ASSERT_ROWS(movers, TR_OPERANDS_MOVE);
  return tr_format(arena, "%" PRId64 "x%" PRId64 "x%" PRId64 "%s%s", choice.split.x, choice.split.y,
                   choice.split.z, movers[choice.mover], choice.amp_grad_w ? " amp" : "");
}

static tr_node *add_map(const tr_job *job, const char *key) {
  return tr_add_node(job->arena, job->answer->details, key, TR_NODE_MAP);
}

static void describe_plan(const tr_job *job, tr_sparse_choice choice) {
  tr_node *plan = add_map(job, "plan");
  tr_add_integer(job->arena, plan, "x", choice.split.x);
  tr_add_integer(job->arena, plan, "y", choice.split.y);
  tr_add_integer(job->arena, plan, "z", choice.split.z);
}

static void describe_cycles(const tr_job *job, const tr_sparse_schedule *schedule) {
  static const char *const names[] = {"forward", "grad_a", "grad_w"};
  TR_ASSERT_ROWS(names, TR_SPARSE_PASSES - 1);
  tr_node *passes = add_map(job, "pass_cycles"), *phases = add_map(job, "phase_cycles");
  for (tr_sparse_pass pass = TR_FORWARD; pass < TR_SPARSE_PASSES; pass++)
    if (schedule->pass_cycles[pass])
      tr_add_integer(job->arena, passes, names[pass], schedule->pass_cycles[pass]);
  for (int64_t i = 0; i < schedule->phases->list.entries.count; i++) {
    const tr_list_entry *step = &schedule->phases->list.entries.items[i];
    bool is_call = step->kind == TR_DO_CALL;
    const char *name = is_call ? "dense" : step->kernel->name;
    int64_t cycles =
        is_call ? tr_plan_cycles(tr_job_site(job), step->callee->plan) : step->kernel->tiles.cycles;
    tr_node *sum = tr_node_get(phases, name);
    if (sum)
      sum->integer += cycles;
    else if (cycles)
      tr_add_integer(job->arena, phases, name, cycles);
  }
}

static void describe_buckets(const tr_job *job, const tr_sparse_schedule *schedule) {
  const tr_nonzero_buckets *buckets = schedule->buckets;
  tr_node *map = add_map(job, "buckets");
  tr_add_integer(job->arena, map, "block", buckets->layout.kernel.block);
  tr_add_integer(job->arena, map, "nonzeros", buckets->pattern->nonzeros);
  tr_add_integer(job->arena, map, "values", buckets->layout.values);
  tr_add_integer(job->arena, map, "most_values_used", buckets->most_nonzeros);
  tr_add_integer(job->arena, map, "meta_words", buckets->layout.words);
  tr_add_integer(job->arena, map, "most_meta_words_used", buckets->most_words);
  tr_add_integer(job->arena, map, "spilled", buckets->spilled);
  tr_add_integer(job->arena, map, "propagation_steps", schedule->propagation_steps);
}

static void describe_memory(const tr_job *job, const tr_sparse_schedule *schedule,
                            const tr_planned *planned) {
  int64_t peak = tr_integer(job->row, TR_PEAK_MEMORY_BYTES) / job->machine->chip.ipu.tiles;
  int64_t resident = tr_resident_bytes(&schedule->buckets->layout);
  tr_node *map = add_map(job, "tile_memory");
  tr_add_integer(job->arena, map, "resident_bytes", resident);
  tr_add_integer(job->arena, map, "temporary_bytes", peak - resident);
  tr_add_integer(job->arena, map, "planner_temporary_bytes", planned->temporary_bytes);
}

/* The best of the planner's plans that fits, if any does. */
static const char *suggest_remedy(const tr_job *job, const tr_sparse_linear *linear,
                                  const tr_ranking *ranking) {
  for (int64_t i = 0; i < ranking->plans.count && !linear->options.use_dense; i++) {
    tr_sparse_choice choice = ranking->plans.items[i].choice;
    if (tr_sparse_plan_fits(job, linear, choice))
      return tr_format(job->arena, "Pin %s, which would.",
                       tr_name_sparse_choice(job->arena, choice));
  }
  return "Try a smaller n.";
}

static void note_memory(tr_job *job, const tr_sparse_linear *linear, const tr_ranking *ranking) {
  double asked = linear->options.memory_proportion, tiles = linear->ipu->tiles;
  if (isinf(ranking->proportion))
    tr_job_note(job,
                "No plan meets availableMemoryProportion %g, so the planner dropped the limit.",
                asked);
  else if (ranking->proportion > asked)
    tr_job_note(job, "No plan meets availableMemoryProportion %g, so the planner raised it to %g.",
                asked, ranking->proportion);
  if (!tr_flag(job->row, TR_FITS))
    tr_job_note(job, "The plan does not fit: its fullest tile needs %.0f KiB of %.0f. %s",
                ceil((double)tr_integer(job->row, TR_PEAK_MEMORY_BYTES) / tiles / 1024),
                (linear->ipu->tile_bytes - job->machine->chip.reserve_bytes / tiles) / 1024,
                suggest_remedy(job, linear, ranking));
}

static void note_choices(tr_job *job, const tr_sparse_layout *layout, const tr_planned *best,
                         const tr_planned *planned) {
  const tr_sparse_linear *linear = layout->linear;
  if (planned != best)
    tr_job_note(job,
                "PopSparse would take %s, at %" PRId64 " planner cycles. To get this plan, pin it "
                "with planConstraints.",
                tr_name_sparse_choice(job->arena, best->choice), best->cycles);
  if (linear->options.half_partials && !layout->kernel.half_partials)
    tr_job_note(job, "partialsType is half for the planner, but the device widens it to float %s.",
                layout->kernel.half_input ? "for single elements" : "for fp32");
  if (linear->block < tr_int(job->row, TR_BLOCK))
    tr_job_note(job, "Blocks of %d run as blocks of %d.", tr_int(job->row, TR_BLOCK),
                linear->block);
}

static void note_idle_option(tr_job *job, bool idle, tr_field_id field, const char *needs) {
  if (idle)
    tr_job_note(job, "%s has no effect here: it needs %s.", tr_fields[field].aliases[0], needs);
}

static void note_idle_options(tr_job *job, const tr_sparse_layout *layout) {
  const tr_sparse_options *options = &layout->linear->options;
  bool turns_operands = options->passes[TR_GRAD_W] && layout->kernel.block > 1;
  note_idle_option(job, !options->shared_buckets && !layout->transposed_words, TR_SHARED_BUCKETS,
                   "doGradAPass and block 1");
  note_idle_option(job, !options->structured_rearrangements && !turns_operands,
                   TR_STRUCTURED_REARRANGEMENTS, "doGradWPass and blocks");
  note_idle_option(job, options->mover != TR_EITHER_MOVES && !options->passes[TR_GRAD_W],
                   TR_GRAD_W_EXCHANGE_BUCKETS, "doGradWPass");
}

void tr_explain_sparse(tr_job *job, const tr_sparse_schedule *schedule, const tr_ranking *ranking,
                       const tr_planned *planned) {
  describe_plan(job, planned->choice);
  describe_cycles(job, schedule);
  describe_buckets(job, schedule);
  describe_memory(job, schedule, planned);
  note_choices(job, &schedule->buckets->layout, ranking->plans.items, planned);
  note_idle_options(job, &schedule->buckets->layout);
  note_memory(job, schedule->buckets->layout.linear, ranking);
}
