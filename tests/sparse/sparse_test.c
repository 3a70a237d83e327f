/* The op as its users meet it: each option, the answer, the proof and the refusals. */
#include "model/base/integer.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "tests/support/ask.h"

#define BLOCKS "m=1024 k=1024 n=256 density=0.125 block=8 "
#define ELEMENTS "m=256 k=256 n=64 density=0.1 "
#define PINNED "partition_x=4 partition_y=4 partition_z=2 "
#define GRADIENTS "doGradAPass=true doGradWPass=true "

static const tr_machine *ipu(void) {
  return built_in_machine("ipu-gc200");
}

static tr_answer sparse(const char *fields) {
  return ask(ipu(), "op=sparse explain %s", fields);
}

static int64_t column(const char *fields, tr_field_id field) {
  return sparse(fields).row.values[field].integer;
}

/* 0 if the answer lacks it. */
static int64_t detail(const char *fields, const char *group, const char *key) {
  const tr_node *node = tr_node_get(tr_node_get(sparse(fields).details, group), key);
  return node ? node->integer : 0;
}

static int64_t phase(const char *fields, const char *name) {
  return detail(fields, "phase_cycles", name);
}

static void assert_noted(const char *fields, const char *part) {
  tr_answer answer = sparse(fields);
  const char *notes = "";
  for (int64_t i = 0; i < answer.notes.count; i++)
    notes = tr_format(test_arena(), "%s %s", notes, answer.notes.items[i]);
  assert_holds(notes, part);
}

Test(sparse_option, available_memory_proportion_trades_time_for_memory) {
  const char *loose = "m=4096 k=4096 n=1024 density=0.0625 block=16";
  const char *tight = tr_format(test_arena(), "%s availableMemoryProportion=0.3", loose);
  cr_assert_leq(detail(tight, "tile_memory", "planner_temporary_bytes"), 0.3 * 624 * 1024);
  cr_assert_gt(detail(loose, "tile_memory", "planner_temporary_bytes"), 0.3 * 624 * 1024);
  cr_assert_gt(column(tight, TR_CYCLES), column(loose, TR_CYCLES));
  assert_noted(tr_format(test_arena(), "%s availableMemoryProportion=0.15", loose),
               "raised it to 0.3");
}

Test(sparse_option, oversize_trades_exchange_for_spills) {
  const char *tight = BLOCKS PINNED "metaInfoBucketOversizeProportion=0.01";
  cr_assert_eq(detail(BLOCKS PINNED, "buckets", "values"), 83); /* 1.3 x 2048 / 32 */
  cr_assert_eq(detail(tight, "buckets", "values"), 65);
  cr_assert_lt(phase(tight, "share"), phase(BLOCKS PINNED, "share"));
  cr_assert(phase(tight, "propagate") && !phase(BLOCKS PINNED, "propagate"));
}

Test(sparse_option, each_gradient_adds_its_pass) {
  const char *all = BLOCKS PINNED GRADIENTS;
  int64_t forward = column(BLOCKS PINNED, TR_CYCLES);
  cr_assert_eq(column(BLOCKS PINNED "doGradAPass=true", TR_CYCLES),
               forward + detail(BLOCKS PINNED "doGradAPass=true", "pass_cycles", "grad_a"));
  cr_assert(detail(all, "pass_cycles", "grad_a") > 0 && detail(all, "pass_cycles", "grad_w") > 0);
  cr_assert_eq(detail(all, "buckets", "meta_words"),
               detail(BLOCKS PINNED, "buckets", "meta_words") + 48);
}

Test(sparse_option, half_partials_are_faster_unless_they_are_widened) {
  cr_assert_lt(column(BLOCKS PINNED "partialsType=half", TR_CYCLES),
               column(BLOCKS PINNED, TR_CYCLES));
  const char *widened[] = {ELEMENTS PINNED, BLOCKS PINNED "dtype=fp32"};
  for (int i = 0; i < TR_COUNT(widened); i++) {
    const char *half = tr_format(test_arena(), "%s partialsType=half", widened[i]);
    cr_assert_eq(column(half, TR_CYCLES), column(widened[i], TR_CYCLES));
    cr_assert_lt(column(half, TR_PLANNER_CYCLES), column(widened[i], TR_PLANNER_CYCLES));
    assert_noted(half, "widens it to float");
  }
}

Test(sparse_option, separate_buckets_buy_a_faster_kernel_with_memory) {
  const char *shared = ELEMENTS PINNED "doGradAPass=true";
  const char *separate = ELEMENTS PINNED "doGradAPass=true sharedBuckets=false";
  cr_assert_lt(phase(separate, "multiply"), phase(shared, "multiply"));
  cr_assert_gt(detail(separate, "tile_memory", "resident_bytes"),
               detail(shared, "tile_memory", "resident_bytes"));
  cr_assert_eq(column(BLOCKS PINNED "doGradAPass=true sharedBuckets=false", TR_CYCLES),
               column(BLOCKS PINNED "doGradAPass=true", TR_CYCLES));
  assert_noted(BLOCKS PINNED "doGradAPass=true sharedBuckets=false", "sharedBuckets has no effect");
}

Test(sparse_option, structured_rearrangements_beat_copies_unknown_to_the_planner) {
  const char *transposes = BLOCKS PINNED "doGradWPass=true";
  const char *copies = BLOCKS PINNED "doGradWPass=true enableGradWStructuredRearrangements=false";
  /* Each operand is 32 x 8 matrices of 16 x 8, of which a worker takes 43. */
  int64_t operand = 7 + 6 * (29 + 43 * (18 + 4 * 4 * 3) - 7);
  cr_assert_eq(phase(transposes, "rearrange"), 2 * operand);
  cr_assert_gt(phase(copies, "rearrange"), 4 * phase(transposes, "rearrange"));
  cr_assert_eq(column(copies, TR_PLANNER_CYCLES), column(transposes, TR_PLANNER_CYCLES));
}

Test(sparse_option, forced_spills_propagate_and_further_without_optimise_for_speed) {
  const char *forced = BLOCKS PINNED "partitioner.forceBucketSpills=true";
  const char *emptiest =
      BLOCKS PINNED "partitioner.forceBucketSpills=true partitioner.optimiseForSpeed=false";
  cr_assert_eq(detail(forced, "buckets", "spilled"), 2048);
  cr_assert_gt(column(forced, TR_CYCLES), column(BLOCKS PINNED, TR_CYCLES));
  cr_assert_gt(column(emptiest, TR_CYCLES), column(forced, TR_CYCLES));
  cr_assert_eq(column(forced, TR_PLANNER_CYCLES), column(BLOCKS PINNED, TR_PLANNER_CYCLES));
}

/* Buckets of two rows keep two workers busy, so their headers leave room for more guests. */
#define THIN "m=32 k=512 n=4 density=0.2 partition_x=16 partition_y=16 partition_z=1 seed=3 "

Test(sparse_option, actual_worker_costs_free_meta_info) {
  const char *actual = THIN "partitioner.useActualWorkerSplitCosts=true";
  cr_assert_lt(detail(actual, "buckets", "most_meta_words_used"),
               detail(THIN, "buckets", "most_meta_words_used"));
  cr_assert_lt(column(actual, TR_CYCLES), column(THIN, TR_CYCLES));
}

Test(sparse_option, a_pin_fixes_its_split_and_leaves_the_others_free) {
  tr_answer answer = sparse(BLOCKS "planConstraints.partition.y=3");
  cr_assert_eq(tr_integer(&answer.row, TR_PLAN_Y), 3);
  cr_assert_gt(tr_integer(&answer.row, TR_PLAN_X) * tr_integer(&answer.row, TR_PLAN_Z), 300);
}

Test(sparse_option, the_exchange_constraint_picks_what_circulates) {
  const char *question = BLOCKS PINNED "doGradWPass=true";
  int64_t cycles[2];
  for (int buckets = 0; buckets < 2; buckets++) {
    tr_answer answer = sparse(tr_format(
        test_arena(), "%s planConstraints.exchange.gradWExchangeBuckets=%d", question, buckets));
    assert_holds(tr_text(&answer.row, TR_CHOSEN_PLAN), buckets ? "buckets" : "operands");
    cycles[buckets] = tr_integer(&answer.row, TR_CYCLES);
  }
  cr_assert_neq(cycles[0], cycles[1]);
  cr_assert_eq(column(question, TR_CYCLES), tr_min(cycles[0], cycles[1]));
}

Test(sparse_option, use_dense_runs_the_dense_matmul_at_the_sparse_planner_cost) {
  double gemm_us = ask_time_us(ipu(), "op=gemm m=1024 k=1024 n=256");
  tr_answer answer = sparse(BLOCKS PINNED "planConstraints.useDense=true");
  assert_near(tr_real(&answer.row, TR_TIME_US), gemm_us, 1e-5);
  assert_near(tr_real(&answer.row, TR_DENSE_US), gemm_us, 1e-5);
  cr_assert_eq(tr_integer(&answer.row, TR_PLANNER_CYCLES),
               column(BLOCKS PINNED, TR_PLANNER_CYCLES));
}

Test(sparse, the_engine_the_estimate_and_the_cycles_agree) {
  tr_row row = sparse(BLOCKS GRADIENTS).row;
  double time_us = tr_real(&row, TR_TIME_US);
  assert_near((double)tr_integer(&row, TR_CYCLES) / 1325, time_us, 1e-5);
  assert_near(tr_real(&row, TR_SPEEDUP), tr_real(&row, TR_DENSE_US) / time_us, 1e-5);
  assert_near(tr_real(&row, TR_TFLOPS), 3 * 2 * 1024 * 1024 * 256 * 0.125 / time_us / 1e6, 1e-5);
  assert_near(ask_time_us(ipu(), "op=sparse fidelity=estimate " BLOCKS GRADIENTS), time_us, 1e-5);
}

Test(sparse, the_answer_beats_the_planners_choice_where_that_spills) {
  const char *question = "m=4096 k=4096 n=256 density=0.25 block=16 ";
  const char *planners =
      tr_format(test_arena(), "%s partition_x=86 partition_y=8 partition_z=2", question);
  assert_noted(question, "PopSparse would take 86x8x2");
  cr_assert_gt(detail(planners, "buckets", "spilled"), 0);
  cr_assert_lt(column(question, TR_CYCLES), column(planners, TR_CYCLES));
}

/* With about one block for each tile, a bucket has no slack, and all the full partitions spill. */
Test(sparse, looks_past_the_many_best_plans_that_spill) {
  const char *question = "m=2048 k=2048 n=64 block=16";
  const char *crowded = tr_format(test_arena(), "%s density=0.0625", question);
  const char *denser = tr_format(test_arena(), "%s density=0.25", question);
  cr_assert_eq(detail(crowded, "buckets", "spilled"), 0);
  cr_assert_lt(column(crowded, TR_CYCLES), column(denser, TR_CYCLES));
}

Test(sparse, says_when_the_fullest_tile_overflows) {
  const char *crowded = "m=4096 k=4096 n=256 density=0.1 block=4 " PINNED;
  cr_assert(column(BLOCKS, TR_FITS) && !column(crowded, TR_FITS));
  assert_noted(crowded, "does not fit");
}

Test(sparse, proves_all_passes_whatever_the_options) {
  const char *switches[] = {"partitioner.forceBucketSpills", "partitioner.optimiseForSpeed",
                            "sharedBuckets", "planConstraints.exchange.gradWExchangeBuckets"};
  uint64_t state = 11;
  int spilling = 0;
  for (int trial = 0; trial < 40; trial++) {
    const char *question = tr_format(
        test_arena(),
        "verify " GRADIENTS "m=%d k=%d n=%d density=0.25 block=%d dtype=%s use_dense=%d "
        "partition_x=%d partition_y=%d partition_z=2",
        (int)tr_random_between(&state, 33, 70), (int)tr_random_between(&state, 33, 70),
        trial % 2 ? 8 : 32, (int[]){1, 4, 8}[trial % 3], trial % 5 ? "fp16" : "fp32",
        trial % 8 == 0, (int)tr_random_between(&state, 1, 5), (int)tr_random_between(&state, 1, 5));
    for (int i = 0; i < TR_COUNT(switches); i++)
      question =
          tr_format(test_arena(), "%s %s=%d", question, switches[i], (int)(tr_random(&state) % 2));
    tr_answer answer = sparse(question);
    cr_assert(tr_flag(&answer.row, TR_VERIFIED), "%s", question);
    spilling += tr_node_get(tr_node_get(answer.details, "buckets"), "spilled")->integer > 0;
  }
  cr_assert_gt(spilling, 15);
}

Test(sparse, proves_a_large_layer_on_a_stated_shape) {
  assert_noted("verify m=512 k=512 n=4096 density=0.02 block=4 " PINNED, "and the same buckets");
  assert_noted("verify m=8192 k=8192 n=8 density=0.01 block=4 " PINNED, "and a random pattern");
}

Test(sparse, proves_buckets_that_are_nearly_all_slack) {
  cr_assert(column("verify m=256 k=64 n=8 density=1 block=4 bucket_oversize=1000", TR_VERIFIED));
}

Test(sparse, a_pattern_file_gives_the_shape_and_its_own_spills) {
  const char *text = "%%MatrixMarket matrix coordinate pattern general\n64 64 64\n";
  for (int i = 1; i <= 64; i++)
    text = tr_format(test_arena(), "%s%d %d\n", text, i, i);
  scratch_file("diagonal.mtx", text);
  const char *question = "sim sparse --machine ipu-gc200 --pattern diagonal.mtx --n 8 --block 4";
  const tr_node *answer = tilerank_json(
      "%s --partition-x 2 --partition-y 2 --partition-z 1 --do-grad-w-pass true --verify",
      question);
  cr_assert(number_at(answer, "m") == 64 && number_at(answer, "density") == 16.0 / 256);
  cr_assert_eq(number_at(tr_node_get(answer, "buckets"), "spilled"), 2 * (8 - 5));
  cr_assert_str_eq(text_at(answer, "verified"), "true");
  assert_refused(tr_format(test_arena(), "%s --density 0.01", question), "the pattern has 0.0625");
  assert_refused(tr_format(test_arena(), "%s --k 32", question), "k: the pattern has 64");
}

Test(sparse, an_empty_or_tiny_layer_has_an_answer) {
  cr_assert(column("verify " GRADIENTS "m=40 k=40 n=3 density=0", TR_VERIFIED));
  cr_assert(column("verify " GRADIENTS "m=1 k=1 n=1 density=1 block=16", TR_VERIFIED));
}

Test(sparse, refusals_name_their_cause) {
  const struct {
    const char *fields;
    tr_status status;
    const char *part;
  } cases[] = {
      {"m=8 k=8 n=8", TR_BAD_INPUT, "density is required"},
      {"m=8 n=8 density=1", TR_BAD_INPUT, "k is required"},
      {"m=8 k=8 n=8 density=1.5", TR_BAD_INPUT, "from 0 to 1"},
      {BLOCKS "bucket_oversize=0", TR_BAD_INPUT, "metaInfoBucketOversizeProportion: "},
      {BLOCKS "available_memory_proportion=-1", TR_BAD_INPUT, "availableMemoryProportion: "},
      {BLOCKS "available_memory_proportion=0", TR_IMPOSSIBLE, "skips its planner"},
      {BLOCKS "partition_x=0", TR_IMPOSSIBLE, "planConstraints.partition.x: no plan satisfies 0"},
      {BLOCKS "partition_y=4294967295", TR_IMPOSSIBLE, "only 128 grains of 8"},
      {BLOCKS "partition_z=3", TR_IMPOSSIBLE, "planConstraints.partition.z: "},
      {BLOCKS "partition_x=64 partition_z=32", TR_IMPOSSIBLE, "takes 2048 tiles"},
      {BLOCKS "dtype=bf16", TR_IMPOSSIBLE, "fp16"},
      {ELEMENTS "block=6", TR_IMPOSSIBLE, "multiples of 4"},
      {"m=4096 k=4096 n=16384 density=0.001", TR_IMPOSSIBLE, "16-bit offsets"},
      {"m=1000000 k=1000000 n=1000000 density=0.01", TR_IMPOSSIBLE, "far too large"},
  };
  const tr_machine *machine = ipu();
  for (int i = 0; i < TR_COUNT(cases); i++)
    assert_declined(machine, tr_format(test_arena(), "op=sparse %s", cases[i].fields),
                    cases[i].status, cases[i].part);
  assert_declined(built_in_machine("ideal"), "op=sparse " BLOCKS, TR_IMPOSSIBLE, "on an IPU");
}

Test(sparse, options_are_sweep_axes_and_constraints_tell_rows_apart) {
  scratch_file("s.yaml", "{op: sparse, machine: ipu-gc200, m: 64, k: 64, n: 8, density: 0.1,\n"
                         " doGradAPass: [false, true], planConstraints.partition.x: [0, 2, 4]}");
  assert_holds(tilerank("sweep s.yaml --db s.db").err, "4 answered, 2 infeasible");
}

/* No plan meets the limit, and the planner's cheapest needs 712 KiB of a tile's 624. */
Test(sparse, a_plan_that_overflows_after_the_limit_is_raised_stands) {
  const tr_machine *bow = built_in_machine("ipu-bow");
  const char *linear = "op=sparse m=8192 k=8192 n=1024 density=0.0625 block=16";
  tr_row own = ask(bow, "%s", linear).row;
  cr_assert(!tr_flag(&own, TR_FITS) && tr_integer(&own, TR_PLAN_X) == 40);
  tr_row pinned = ask(bow, "%s partition_x=26 partition_y=7 partition_z=8", linear).row;
  cr_assert(tr_flag(&pinned, TR_FITS));
}
