/* What explore prints imports back to the layout that it timed. */
#include "tests/import/support.h"

static void assert_round_trip(const char *question) {
  const tr_node *layouts = tr_node_get(
      tilerank_json("explore --machine h100-sxm --fidelity estimate --top 3 %s", question), "best");
  cr_assert_gt(tr_node_length(layouts), 0);
  for (int i = 0; i < layouts->children.count; i++) {
    const tr_node *best = layouts->children.items[i];
    const char *row = import_row("launch.sh", text_at(best, "command"), "");
    const tr_node *again = sim_row(row, NULL, "--machine h100-sxm --fidelity estimate");
    assert_near(number_at(again, "time_us"), number_at(best, "time_us"), 1e-6);
    assert_near(number_at(again, "peak_memory_bytes"), number_at(best, "peak_memory_bytes"), 1e-6);
  }
}

Test(round_trip, megatron) {
  assert_round_trip("--framework megatron --model llama3-70b --ranks 128 --global-batch 256 --seq "
                    "4096 --dtype fp8");
  assert_round_trip("--framework megatron --model llama3-8b --ranks 64 --global-batch 16 --seq "
                    "65536 --attention flash2");
  assert_round_trip("--framework megatron --model llama3-8b --ranks 16 --global-batch 16 --seq "
                    "4096 --zero 3 --tp 1 --pp 1");
  assert_round_trip("--framework megatron-2022 --model gpt3-175b --ranks 256 --global-batch 256 "
                    "--seq 2048 --dtype fp16");
}

Test(round_trip, megatron_with_experts) {
  assert_round_trip(
      "--framework megatron --model qwen3-30b-a3b --ranks 32 --global-batch 64 --seq 4096");
  assert_round_trip(
      "--framework megatron --model mixtral-8x7b --ranks 32 --global-batch 64 --seq 4096");
  assert_round_trip("--framework megatron --model deepseek-v3 --layers 6 --experts 32 --ranks 32 "
                    "--global-batch 64 --seq 2048 --tp 1 --cp 1");
}

Test(round_trip, torchtitan) {
  assert_round_trip("--framework torchtitan --model llama3-70b --ranks 128 --global-batch 128 "
                    "--seq 8192 --dtype fp8");
  assert_round_trip("--framework torchtitan-eager --model llama3-8b --ranks 16 --global-batch 64 "
                    "--seq 4096 --pp 2");
  assert_round_trip("--framework torchtitan --model llama3-8b --ranks 16 --global-batch 16 --seq "
                    "8192 --recompute-layers 8");
}

static const char *titan_command(const char *model) {
  const tr_node *json = tilerank_json(
      "explore --machine b200-sxm --fidelity estimate --top 1 --framework torchtitan --ranks 512 "
      "--global-batch 512 --seq 1024 --tp 1 --cp 1 --pp 1 --microbatch 1 --mtp-layers 0 --model %s",
      model);
  return text_at(tr_node_item(tr_node_get(json, "best"), 0), "command");
}

Test(round_trip, a_flavor_is_named_only_for_its_own_sizes) {
  assert_holds(titan_command("qwen3-30b-a3b"), "--model.name qwen3 --model.flavor 30B-A3B");
  assert_holds(titan_command("deepseek-v3"), "--model.name deepseek_v3 --model.flavor 671B");
  assert_holds(titan_command("deepseek-v3 --top-k 4"), "--model.flavor $MODEL_FLAVOR");
}
