/* The op `linear`: one projection, or a pair, in one tensor-parallel layout or in the best of all.
 */
#include "model/base/concat.h"
#include "model/base/text.h"
#include "sim/ops/answer/search.h"
#include "sim/ops/linear/proof.h"

#include <math.h>

enum { MOST_RANKS_SIMULATED_AS_PAIR = 256 };

static tr_stack read_stack(const tr_job *job) {
  const tr_row *row = job->row;
  tr_linear linear = {
      .depth = tr_int(row, TR_DEPTH),
      .style = (tr_style)tr_choice(row, TR_STYLE),
      .sequence_parallel = tr_flag(row, TR_SEQUENCE_PARALLEL),
      .schedule = (tr_schedule)tr_choice(row, TR_SCHEDULE),
      .m = tr_integer(row, TR_M),
      .n = tr_integer(row, TR_N),
      .k = tr_integer(row, TR_K),
      .dtype = tr_job_dtype(job),
      .algorithm = (tr_algorithm)tr_choice(row, TR_ALGORITHM),
  };
  return (tr_stack){linear, tr_flag(row, TR_PAIR), !tr_is(row, TR_PASS, "backward"),
                    !tr_is(row, TR_PASS, "forward")};
}

/* -1 for best. */
static int mode_asked(const tr_row *row) {
  return tr_has(row, TR_MODE) ? tr_find_name(tr_tensor_mode_names, tr_text(row, TR_MODE)) : -1;
}

static const tr_stack_plan *stack_of(const tr_plan *plan) {
  return (const tr_stack_plan *)plan;
}

static void label(tr_arena *arena, const tr_plan *plan, tr_node *line) {
  const tr_linear *linear = &stack_of(plan)->spec.first;
  tr_add_text(arena, line, "mode", tr_tensor_mode_names[linear->mode]);
  if (linear->mode == TR_MODE_2_5D)
    tr_add_integer(arena, line, "depth", linear->depth);
  else
    tr_add_node(arena, line, "depth", TR_NODE_NULL);
  if (linear->mode == TR_MODE_1D)
    tr_add_bool(arena, line, "sequence_parallel", linear->sequence_parallel);
  else
    tr_add_node(arena, line, "sequence_parallel", TR_NODE_NULL);
}

static bool try_layout(tr_search *search, tr_stack spec, tr_tensor_mode mode, int depth,
                       tr_error *error) {
  tr_job *job = search->job;
  const char *name = tr_tensor_mode_names[mode];
  if (mode == TR_MODE_2_5D)
    name = tr_format(job->arena, "2.5d of depth %d", depth);
  else if (mode == TR_MODE_1D && spec.first.sequence_parallel)
    name = "1d sequence-parallel";
  spec.first.mode = mode;
  spec.first.depth = depth;
  tr_choices schedules = tr_search_choices(job, TR_SCHEDULE);
  tr_choices algorithms = tr_search_choices(job, TR_ALGORITHM);
  for (int64_t i = 0; i < (mode == TR_MODE_1D ? schedules.count : 1) * algorithms.count; i++) {
    spec.first.schedule = (tr_schedule)schedules.items[i / algorithms.count];
    spec.first.algorithm = (tr_algorithm)algorithms.items[i % algorithms.count];
    const tr_stack_plan *built = tr_plan_stack(tr_job_site(job), spec, NULL, error);
    if (!tr_search_try(search, name, (const tr_plan *)built, error))
      return false;
  }
  return true;
}

/* Depth 1 is 2d. A depth or a sequence_parallel that is given narrows its own mode. */
static bool try_every_layout(tr_search *search, tr_stack spec, tr_error *error) {
  int ranks = search->job->group.size, asked_depth = spec.first.depth;
  bool tried = try_layout(search, spec, TR_MODE_1D, 0, error);
  if (ranks == 1)
    return tried;
  spec.first.sequence_parallel = true;
  if (!tr_has(search->job->row, TR_SEQUENCE_PARALLEL))
    tried = tried && try_layout(search, spec, TR_MODE_1D, 0, error);
  tried = tried && try_layout(search, spec, TR_MODE_2D, 0, error);
  for (int depth = 2; tried && depth <= tr_max(ranks, asked_depth); depth++)
    if (asked_depth ? depth == asked_depth : ranks % depth == 0 && tr_depth_fits(ranks, depth))
      tried = try_layout(search, spec, TR_MODE_2_5D, depth, error);
  return tried && try_layout(search, spec, TR_MODE_3D, 0, error);
}

static bool search_layouts(tr_job *job, tr_stack spec, tr_search *search, tr_error *error) {
  static const double most_messages = 2e7; /* about ten seconds of the engine's time */
  int mode = mode_asked(job->row);
  *search = (tr_search){job, "mode", .label = label, .most_messages = most_messages};
  return (mode < 0 ? try_every_layout(search, spec, error)
                   : try_layout(search, spec, (tr_tensor_mode)mode, spec.first.depth, error)) &&
         tr_search_time(search, error);
}

/* A lone one flatters 1d, whose input or output lies where the next cannot take it for free. */
static bool compare_pairs(tr_job *job, tr_stack spec, tr_error *error) {
  tr_job pairs = *job;
  tr_row row = *job->row;
  pairs.options.explain = false; /* its notes would repeat those of the lone one */
  tr_search search;
  spec.pair = true;
  bool is_small = job->group.size <= MOST_RANKS_SIMULATED_AS_PAIR;
  bool timed = is_small && search_layouts(&pairs, spec, &search, error);
  if (is_small && !timed && error->status != TR_IMPOSSIBLE)
    return false;
  if (!timed) {
    if (!tr_job_estimates(job))
      tr_job_note(job, "The times as a pair are estimates; pair true simulates them.");
    tr_set_text(pairs.row = &row, TR_FIDELITY, "estimate");
    if (!search_layouts(&pairs, spec, &search, error))
      return false;
  }
  tr_search_list(&search, "as_pair");
  return true;
}

/* The names of the set bits, such as "ring, tree"; NULL if there are none. Bit 0 is a search. */
static const char *join_names(tr_arena *arena, const char *const *names, unsigned used) {
  tr_string joined = {arena};
  for (int i = 1; names[i]; i++)
    if (used >> i & 1)
      tr_concat_item(&joined, names[i]);
  return joined.bytes;
}

static void report_choices(tr_job *job, const tr_stack_plan *stack) {
  unsigned algorithms = 0, schedules = 0;
  for (int i = 0; i < 2 * stack->count; i++) {
    const tr_linear_choices *made = &stack->linears[i / 2].choices[i % 2];
    schedules |= 1U << made->overlap.schedule;
    algorithms |= 1U << made->overlap.algorithm;
    for (int matrix = 0; matrix < TR_LINEAR_MATRICES; matrix++)
      for (int kind = 0; kind < TR_COUNT(made->collectives[matrix]); kind++)
        algorithms |= 1U << made->collectives[matrix][kind].algorithm;
  }
  const tr_linear *linear = &stack->spec.first;
  tr_set_text(job->row, TR_CHOSEN_MODE, tr_tensor_mode_names[linear->mode]);
  if (linear->mode == TR_MODE_2_5D)
    tr_set_integer(job->row, TR_CHOSEN_DEPTH, linear->depth);
  if (linear->mode == TR_MODE_1D)
    tr_set_integer(job->row, TR_CHOSEN_SEQUENCE_PARALLEL, linear->sequence_parallel);
  tr_set_text(job->row, TR_CHOSEN_SCHEDULE, join_names(job->arena, tr_schedule_names, schedules));
  tr_set_text(job->row, TR_CHOSEN_ALGORITHM,
              join_names(job->arena, tr_algorithm_names, algorithms));
}

static void explain(tr_job *job, const tr_stack_plan *stack) {
  static const char *const keys[] = {[TR_X] = "x", [TR_W] = "w", [TR_Y] = "y"};
  const tr_shards *shards = &stack->linears[0].shards;
  const tr_linear *linear = &stack->spec.first;
  tr_node *shapes = tr_add_node(job->arena, job->answer->details, "shards", TR_NODE_MAP);
  for (int matrix = 0; matrix < TR_LINEAR_MATRICES; matrix++)
    tr_add_pair(job->arena, shapes, keys[matrix], shards->held[matrix].rows,
                shards->held[matrix].cols);
  if (shards->grid.depth > 1 && shards->grid.side == 1)
    tr_job_note(job, "A depth of all the ranks is data parallelism: each rank holds all of W.");
  if (mode_asked(job->row) > TR_MODE_1D &&
      (linear->style != TR_STYLE_COLUMN || linear->sequence_parallel ||
       linear->schedule != TR_SCHEDULE_SERIAL))
    tr_job_note(job, "style, sequence_parallel and schedule apply only to mode 1d.");
}

static void report(tr_job *job, const tr_search *search, const tr_timing *timing) {
  const tr_stack_plan *stack = stack_of(timing->plan);
  const tr_linear *linear = &stack->spec.first;
  double bound_s = INFINITY;
  for (int64_t i = 0; i < search->candidates.count; i++)
    if (!search->candidates.items[i].reason)
      bound_s = fmin(bound_s, stack_of(search->candidates.items[i].timing.plan)->bound_s);
  tr_job_report(job, timing, bound_s);
  report_choices(job, stack);
  double flops = tr_gemm_flops((tr_gemm){linear->m, linear->n, linear->k}) * stack->count *
                 (stack->spec.forward + 2 * stack->spec.backward);
  tr_set_real(job->row, TR_TFLOPS, flops / job->group.size / timing->summary.time_s / 1e12);
  if (job->options.explain)
    explain(job, stack);
}

static bool answer(tr_job *job, tr_error *error) {
  tr_stack spec = read_stack(job);
  tr_search search;
  if (!tr_job_place(job, error) || !search_layouts(job, spec, &search, error))
    return false;
  const tr_candidate *winner = tr_search_finish(&search, 0, error);
  if (!winner)
    return false;
  if (job->options.explain && mode_asked(job->row) < 0 && !spec.pair &&
      !compare_pairs(job, spec, error))
    return false;
  report(job, &search, &winner->timing);
  return !job->options.verify || tr_verify_stack(job, stack_of(winner->timing.plan), error);
}

/* A field of another mode has one value there: none. */
static bool all_values(tr_arena *arena, const tr_question *question, tr_field_id field,
                       tr_values *values) {
  const tr_row *row = &question->row;
  int ranks = tr_int(row, TR_RANKS), mode = mode_asked(row);
  tr_tensor_grid grid;
  tr_error unused;
  if (field == TR_DEPTH) {
    for (int depth = 1; mode == TR_MODE_2_5D && depth <= ranks; depth++)
      if (ranks % depth == 0 && tr_depth_fits(ranks, depth))
        *TR_PUSH(arena, values) = (tr_value){true, .integer = depth};
    return true;
  }
  if (field != TR_MODE || !ranks)
    return mode > TR_MODE_1D &&
           (field == TR_STYLE || field == TR_SEQUENCE_PARALLEL || field == TR_SCHEDULE);
  for (tr_tensor_mode each = TR_MODE_1D; each <= TR_MODE_3D; each++)
    if ((each == TR_MODE_2_5D && !tr_has(row, TR_DEPTH)) ||
        tr_make_tensor_grid(each, ranks, tr_int(row, TR_DEPTH), &grid, &unused))
      *TR_PUSH(arena, values) = (tr_value){true, .text = tr_tensor_mode_names[each]};
  return true;
}

static const tr_op_field fields[] = {
    {TR_M, .required = true},
    {TR_N, .required = true},
    {TR_K, .required = true},
    TR_GROUP_FIELDS,
    {TR_MODE, "best"},
    {TR_DEPTH},
    {TR_STYLE, "column"},
    {TR_SEQUENCE_PARALLEL},
    {TR_SCHEDULE, "serial"},
    {TR_PASS, "both"},
    {TR_PAIR, "false"},
    {TR_ALGORITHM, "auto"},
    {0},
};

const tr_op tr_linear_op = {
    "linear",
    "a projection (nn.Linear), forward and backward, in a 1d, 2d, 2.5d or 3d tensor-parallel "
    "layout",
    "--machine h100-sxm --ranks 64 --m 16384 --k 8192 --n 32768",
    fields,
    answer,
    all_values,
};
