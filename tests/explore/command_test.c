/* The explore command, from outside. */
#include "model/base/text.h"
#include "tests/plot/pictures.h"

#include <sqlite3.h>

#define STEP                                                                                       \
  "--machine h100-sxm --layers 8 --hidden 2048 --ffn 8192 --heads 16 --vocab 32000 --seq 2048 "    \
  "--ranks 8 --global-batch 32 --microbatch 4 "
#define EXPLORE "explore " STEP

static const tr_node *list_at(const tr_node *map, const char *key) {
  const tr_node *list = tr_node_get(map, key);
  cr_assert(list && list->children.count, "nothing under '%s'", key);
  return list;
}

static const tr_node *winner_of(const char *flags) {
  return list_at(tilerank_json(EXPLORE "%s", flags), "best")->children.items[0];
}

Test(explore, ranks_different_splits_and_sim_agrees_with_the_winner) {
  static const char *const axes[] = {"mode", "tp",        "pp",         "interleave",       "order",
                                     "zero", "recompute", "tp_overlap", "sequence_parallel"};
  const tr_node *json = tilerank_json(EXPLORE "--top 4 --fidelity event"),
                *best = list_at(json, "best");
  const tr_node *winner = best->children.items[0];
  const char *flags = "";
  for (int i = 0; i < 9; i++)
    flags = tr_format(test_arena(), "%s --%s %s", flags, axes[i], text_at(winner, axes[i]));
  assert_near(number_at(tilerank_json("sim step " STEP "%s", flags), "time_us"),
              number_at(winner, "time_us"), 1e-9);
  cr_assert_geq(best->children.count, 4);
  for (int i = 1; i < best->children.count; i++) {
    const tr_node *loser = best->children.items[i];
    double behind_pct = 100 * (number_at(loser, "time_us") / number_at(winner, "time_us") - 1);
    cr_assert_geq(number_at(loser, "time_us"), number_at(best->children.items[i - 1], "time_us"));
    assert_near(number_at(loser, "behind_pct"), behind_pct, 1e-4);
    cr_assert_str_eq(text_at(loser, "tie"),
                     behind_pct <= number_at(json, "tie_pct") ? "true" : "false");
    cr_assert_str_eq(text_at(loser, "fidelity"), "event");
  }
}

Test(explore, a_pinned_field_holds_and_the_reason_names_the_cause) {
  const tr_node *best = list_at(
      tilerank_json(EXPLORE "--tp 1 --cp 1 --pipeline-schedule 1f1b --interleave 1 --top 4"),
      "best");
  for (int i = 0; i < 4; i++)
    cr_assert_eq(number_at(best->children.items[i], "tp"), 1);
  assert_holds(text_at(best->children.items[3], "reason"), "more bubble (pp 8, not ");
  cr_assert_eq(number_at(winner_of("--dp 2 --top 1"), "dp"), 2);
}

Test(explore, megatron_flags_describe_the_layout) {
  const tr_node *winner =
      winner_of("--framework megatron --tp 2 --pp 2 --interleave 2 --zero 1 "
                "--recompute full --tp-overlap ring --cp 1 --layer-split 3+2+3+0 --top 1");
  cr_assert_str_eq(text_at(winner, "megatron"),
                   "--tensor-model-parallel-size 2 --pipeline-model-parallel-size 2 "
                   "--pipeline-model-parallel-layout 'Et*3|t*2|t*3|L' --micro-batch-size 4 "
                   "--global-batch-size 32 --seq-length 2048 --sequence-parallel --tp-comm-overlap "
                   "--recompute-granularity full --recompute-method uniform "
                   "--recompute-num-layers 1 --overlap-grad-reduce --use-distributed-optimizer "
                   "--overlap-param-gather --attention-backend auto --bf16");
}

Test(explore, megatron_flags_cover_context_sharding_and_recomputation) {
  const char *flags =
      text_at(winner_of("--framework megatron --tp 1 --pp 1 --cp 2 --cp-mode all_to_all --zero 1 "
                        "--shard-size 4 --grad-overlap false --recompute-layers 3 --top 1"),
              "megatron");
  assert_holds(flags, "--context-parallel-size 2 --cp-comm-type a2a");
  assert_holds(flags,
               "--recompute-method block --recompute-num-layers 3 --use-distributed-optimizer "
               "--num-distributed-optimizer-instances 2 ");
}

Test(explore, it_recomputes_no_more_layers_than_it_must) {
  const char *tight = "--tp 1 --cp 1 --pp 1 --zero 1 --set 'chip.memory.size=12 GiB' --framework "
                      "megatron --fidelity estimate";
  const tr_node *best = list_at(tilerank_json(EXPLORE "%s --top 9", tight), "best");
  int layers = 0;
  for (int64_t i = 0; i < best->children.count; i++)
    if (tr_node_get(best->children.items[i], "recompute_layers"))
      layers = (int)number_at(best->children.items[i], "recompute_layers");
  cr_assert_gt(layers, 1);
  const tr_node *fewer = tilerank_json(
      "sim step " STEP
      "--zero 1 --set 'chip.memory.size=12 GiB' --recompute full --recompute-layers %d",
      layers - 1);
  cr_assert_str_eq(text_at(fewer, "fits"), "false");
}

Test(explore, megatron_counts_the_ends_as_layers_where_that_evens_the_chunks) {
  const tr_node *json = tilerank_json(
      "explore --machine h100-sxm --model llama3-405b --ranks 128 --global-batch 16 --seq 2048 "
      "--tp 8 --pp 16 --interleave 4 --framework megatron --fidelity estimate");
  assert_holds(
      text_at(list_at(json, "best")->children.items[0], "megatron"), /* (126 + 2) / 64 */
      "stage 2 --account-for-embedding-in-pipeline-split --account-for-loss-in-pipeline-split ");
}

Test(explore, the_colossal_section_describes_the_layout) {
  const tr_node *winner = winner_of("--framework colossal --mode 2.5d --tp 8 --depth 2 --top 1");
  assert_holds(text_at(winner, "colossal"),
               "parallel = dict(pipeline=1, tensor=dict(size=8, mode='2.5d', depth=2))\n"
               "BATCH_SIZE = 4\ngradient_accumulation = 8\n");
  cr_assert_str_eq(text_at(winner, "order"), "tp-pp-dp");
}

Test(explore, no_flags_are_printed_for_what_no_framework_runs) {
  outcome done = tilerank(EXPLORE "--zero 2 --dp 4 --mode 1d --tp 2 --tp-overlap fused --top 2");
  assert_holds(done.out, "Megatron-LM cannot run layout 1: its --tp-comm-overlap");
  assert_holds(done.out, "torchtitan cannot run layout 1: ");
  assert_holds(done.out, "Colossal-AI cannot run layout 1: ");
  cr_assert_null(strstr(done.out, "torchrun"));
  cr_assert_null(strstr(done.out, "--tensor-model"));
  cr_assert_null(strstr(done.out, "parallel = "));
  assert_refused(EXPLORE "--framework megatron --mode 3d", "1d only");
}

Test(explore, when_nothing_fits_its_advice_works) {
  const char *tight = "--set 'chip.memory.size=11 GiB' --tp 1 --pp 1 --zero 0 --top 1";
  const tr_node *json = tilerank_json(EXPLORE "%s", tight);
  cr_assert_eq(tr_node_get(json, "best")->children.count, 0);
  cr_assert_str_eq(text_at(list_at(json, "closest")->children.items[0], "recompute"), "full");
  assert_holds(tilerank(EXPLORE "%s", tight).out, "a free choice of zero");
  cr_assert_str_eq(
      text_at(winner_of("--set 'chip.memory.size=11 GiB' --tp 1 --pp 1 --top 1"), "fits"), "true");
}

static double first_number(const char *sql) {
  sqlite3 *db;
  sqlite3_stmt *query;
  cr_assert_eq(sqlite3_open(scratch_path("a.db"), &db), SQLITE_OK);
  cr_assert_eq(sqlite3_prepare_v2(db, sql, -1, &query, NULL), SQLITE_OK);
  cr_assert_eq(sqlite3_step(query), SQLITE_ROW);
  double number = sqlite3_column_double(query, 0);
  sqlite3_finalize(query);
  sqlite3_close(db);
  return number;
}

Test(explore, stores_each_answer_once_and_a_report_shows_the_front) {
  for (int run = 0; run < 2; run++) {
    const tr_node *json = tilerank_json(EXPLORE "--framework megatron --top 2 --db a.db");
    cr_assert_eq(first_number("SELECT count(*) FROM results"),
                 number_at(json, "estimated") + number_at(json, "simulated"));
    assert_near(first_number("SELECT min(time_us) FROM results WHERE fidelity = 'event'"),
                number_at(list_at(json, "best")->children.items[0], "time_us"), 1e-9);
  }
  cr_assert_eq(tilerank("report a.db -o a.html").status, 0);
  const char *page = scratch_text("a.html");
  assert_holds(page, "<desc>Time against memory");
  assert_holds(page, "<desc>Where the memory goes");
  assert_holds(page, "<desc>step: predicted time by tp and pp");
}

Test(explore, mistakes_are_named) {
  assert_refused("explore --model llama3-8b --machine h100-sxm --ranks 8 --seq 2048",
                 "global_batch");
  assert_refused(EXPLORE "--framework megatorn", "megatron");
  assert_refused(EXPLORE "--tp 3", "no layout is valid");
  assert_refused(EXPLORE "--bytes 1MB", "bytes");
}

Test(explore, a_winner_that_barely_fits_gets_a_warning) {
  const char *layout = "--tp 2 --cp 1 --pp 1 --zero 1 --shard-size 4 --recompute none "
                       "--mode 1d --sequence-parallel true --tp-overlap serial --top 1";
  const tr_node *roomy = winner_of(layout);
  double reserve = number_at(roomy, "memory_reserve") + number_at(roomy, "headroom_bytes") - 1000;
  cr_assert_null(strstr(tilerank(EXPLORE "%s", layout).out, "no safer one"));
  assert_holds(tilerank(EXPLORE "%s --memory-reserve %.0f", layout, reserve).out, "no safer one");
}

Test(explore, a_safe_layout_wins_a_tie_with_a_tight_one) {
  const char *layout =
      "--tp 1 --cp 1 --pp 1 --recompute none --framework megatron --fidelity estimate --top 2";
  const tr_node *roomy = winner_of(layout);
  double reserve = number_at(roomy, "memory_reserve") + number_at(roomy, "headroom_bytes") - 1000;
  const tr_node *best =
      list_at(tilerank_json(EXPLORE "%s --memory-reserve %.0f", layout, reserve), "best");
  const tr_node *winner = best->children.items[0], *fastest = best->children.items[1];
  cr_assert_str_eq(text_at(winner, "tight"), "false");
  cr_assert_str_eq(text_at(fastest, "tight"), "true");
  cr_assert_eq(number_at(fastest, "time_us"), number_at(roomy, "time_us"));
  cr_assert_lt(number_at(fastest, "behind_pct"), 0);
  assert_holds(text_at(fastest, "reason"), "fits by less");
}

#define MIXTURE "--mlp swiglu --experts 16 --top-k 2 --expert-ffn 2048 --fidelity estimate "

Test(explore, experts_are_searched_and_imbalance_is_priced) {
  const char *layout = MIXTURE "--tp 1 --cp 1 --pp 1 --zero 1 --recompute none ";
  const tr_node *json = tilerank_json(EXPLORE "%s --set 'chip.memory.size=26 GiB' --top 1", layout);
  const tr_node *winner = list_at(json, "best")->children.items[0];
  cr_assert_gt(number_at(winner, "ep"), 1);
  const char *same = tr_format(
      test_arena(), "sim step " STEP "%s --ep %s --expert-tp %s --dispatcher %s --ep-overlap %s",
      layout, text_at(winner, "ep"), text_at(winner, "expert_tp"), text_at(winner, "dispatcher"),
      text_at(winner, "ep_overlap"));
  double even_us = number_at(tilerank_json("%s", same), "time_us");
  double uneven_us = number_at(tilerank_json("%s --imbalance 1.2", same), "time_us");
  assert_near(even_us, number_at(winner, "time_us"), 1e-9);
  const tr_node *notes = list_at(json, "notes");
  assert_holds(notes->children.items[notes->children.count - 1]->text,
               tr_format(test_arena(), "takes %.1f%% longer", 100 * (uneven_us / even_us - 1)));
}

Test(explore, the_nearest_rank_count_with_a_layout_is_named) {
  /* 12 is tp 2 x pp 6, and 13 is no product of a tp, a pp and a divisor of the batch. */
  assert_refused("explore --machine h100-sxm --layers 8 --hidden 2048 --ffn 8192 --heads 16 "
                 "--vocab 32000 --seq 2048 --global-batch 32 --ranks 13",
                 "nearest rank count that has a layout is 12");
}
