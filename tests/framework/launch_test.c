/* The built-in frameworks' limits and commands. */
#include "model/base/file.h"
#include "model/base/text.h"
#include "tests/support/support.h"

#define STEP "--model llama3-8b --seq 2048 --ranks 16 --global-batch 32 --fidelity estimate "
#define H100 "--machine h100-sxm "

static const tr_node *winner_of(const char *flags) {
  const tr_node *best = tr_node_get(tilerank_json("explore " STEP "--top 1 %s", flags), "best");
  cr_assert(tr_node_item(best, 0), "nothing fits with %s", flags);
  return tr_node_item(best, 0);
}

static const char *command_of(const char *flags) {
  return text_at(winner_of(flags), "command");
}

/* The script, with a torchrun that prints its environment and a word on each line. */
static const char *run_dry(const char *script) {
  scratch_file("dry.sh",
               tr_format(test_arena(),
                         "MASTER_ADDR=first\ntorchrun() { printf '%%s\\n' "
                         "\"connections=${CUDA_DEVICE_MAX_CONNECTIONS:-}\" \"$@\"; }\n%s\n",
                         script));
  outcome done = tilerank("--version >/dev/null; CUDA_DEVICE_MAX_CONNECTIONS=8 bash -eu dry.sh");
  cr_assert_eq(done.status, 0, "%s", done.err);
  return done.out;
}

Test(launch, megatron_gets_the_environment_that_it_needs) {
  const char *split = "--framework megatron --tp 2 --cp 1 --tp-overlap ring --machine";
  const char *ampere = command_of(tr_format(test_arena(), "%s a100-sxm", split));
  assert_holds(ampere, "# Megatron-LM commit d98e8a6\nCUDA_DEVICE_MAX_CONNECTIONS=1 UB_SKIPMC=1 "
                       "torchrun --nnodes 2 --nproc-per-node 8 ");
  assert_holds(command_of(tr_format(test_arena(), "%s h100-sxm", split)), "CONNECTIONS=1 torchrun");
  assert_holds(command_of(tr_format(test_arena(), "%s gb200-nvl72", split)),
               "\ntorchrun --nnodes 4 --nproc-per-node 4 ");
  const char *fsdp = run_dry(command_of(H100 "--framework megatron --zero 3 --dp 16"));
  assert_holds(fsdp, "connections=\n");
  assert_holds(fsdp, "--data-parallel-sharding-strategy\noptim_grads_params\n");
}

Test(launch, megatron_is_refused_what_would_not_start_and_no_more) {
  assert_refused("explore " STEP H100 "--framework megatron --tp 16 --tp-overlap ring",
                 "NVLink domain");
  assert_refused("explore " STEP H100 "--framework megatron --dtype fp32 --attention flash",
                 "no fp32");
  assert_refused("explore " STEP H100 "--framework megatron --tp 2 --pp 1 --zero 3",
                 "FSDP refuses");
  assert_holds(command_of(H100 "--framework megatron --dtype fp32"), "--attention-backend unfused");
  assert_holds(command_of(H100 "--framework megatron --tp 16"), "--num-query-groups 8");
  assert_holds(command_of(H100 "--framework megatron --pp 2 --dp 4 --order tp-pp-dp"),
               "--use-tp-pp-dp-mapping");
}

Test(launch, megatrons_layout_is_compressed_where_it_repeats) {
  assert_holds(
      command_of(H100 "--framework megatron --pp 4 --interleave 2 --layer-split 5+5+5+5+0+0+9+3"),
      "--pipeline-model-parallel-layout 'Et*5|(t*5|)*3(|)*2t*9|t*3L'");
}

Test(launch, the_printed_text_is_the_same_script) {
  const char *flags = H100 "--framework megatron --pp 2 --interleave 2 --layer-split 9+9+9+5";
  const char *text = strstr(tilerank("explore " STEP "--top 1 %s", flags).out, "\n# Megatron");
  const char *words = run_dry(command_of(flags));
  cr_assert_str_eq(run_dry(tr_copy_text(test_arena(), text, strstr(text, "\n\n") - text)), words);
  assert_holds(words, "\nfirst:29500\npretrain_gpt.py\n");
}

/* 32 layers, and the head as two, make 2 x 17. */
Test(launch, torchtitan_is_told_its_chunks_and_its_shards) {
  assert_holds(command_of(H100 "--framework torchtitan --pp 2 --dp 8 --interleave 1 --microbatch 2 "
                               "--zero 3 --shard-size 4 --layer-split 17+15"),
               "--model.name llama3 --model.flavor 8B --parallelism.data_parallel_shard_degree 4 "
               "--parallelism.data_parallel_replicate_degree 2 "
               "--parallelism.pipeline_parallel_degree 2 "
               "--parallelism.pipeline_parallel_schedule 1F1B "
               "--parallelism.pipeline_parallel_layers_per_stage 17 "
               "--parallelism.pipeline_parallel_first_stage_less_layers 0 "
               "--parallelism.pipeline_parallel_last_stage_less_layers 2 "
               "--parallelism.pipeline_parallel_microbatch_size 2 --training.local_batch_size 4 ");
  assert_refused("explore " STEP H100
                 "--framework torchtitan --pp 4 --interleave 1 --layer-split 8+7+9+8",
                 "only its first and its last chunk");
  assert_refused("explore " STEP H100 "--framework torchtitan-eager --tp 2 --tp-overlap decomposed",
                 "needs torch.compile");
  assert_holds(command_of(H100 "--framework torchtitan --layers 30"),
               "--model.flavor $MODEL_FLAVOR");
}

Test(launch, colossals_file_is_written_and_gives_the_same_groups) {
  run_dry(command_of(H100 "--framework colossal --mode 2d --tp 4 --pp 2"));
  tr_error error;
  const char *file = tr_read_text(test_arena(), scratch_path("tilerank_config.py"), &error);
  assert_holds(file, "import AMP_TYPE\nfp16 = dict(mode=AMP_TYPE.NAIVE)\n");
  cr_assert_str_eq(tilerank("groups --world 16 --config tilerank_config.py").out,
                   tilerank("groups --world 16 --pipeline 2 --tensor 4 --mode 2d").out);
  assert_holds(command_of(H100 "--framework colossal --dtype bf16 --pp 1"), "dict(bf16=True, ");
  assert_refused("explore " STEP H100 "--framework colossal --pp 2 --interleave 2", "cannot start");
  assert_refused("explore " STEP H100 "--framework colossal --pp 2 --layers 7", "spare ones");
  assert_holds(command_of(H100 "--framework colossal --pp 2 --layers 7 --layer-split 3+4"),
               "pipeline=2");
}

static void expect_round_trip(const char *flags) {
  const tr_node *best = winner_of(tr_format(test_arena(), H100 "%s", flags));
  scratch_file("launch.sh", text_at(best, "command"));
  outcome imported = tilerank("import launch.sh " H100 "--ranks 16 --fidelity estimate");
  cr_assert_eq(imported.status, 0, "%s: %s", flags, imported.err);
  scratch_file("run.csv", imported.out);
  const char *names = tilerank("predict run.csv").out, *values = strchr(names, '\n') + 1;
  const char *column = strstr(names, ",predicted_us");
  cr_assert(column, "%s", names);
  for (; names <= column; names++)
    values = *names == ',' ? strchr(values, ',') + 1 : values;
  assert_near(strtod(values, NULL), number_at(best, "time_us"), 1e-4);
}

Test(launch, import_reads_a_command_back_as_the_step_that_was_timed) {
  expect_round_trip("--framework megatron --tp 2 --pp 2 --cp 2 --recompute-layers 3");
  expect_round_trip(
      "--framework megatron --dtype fp8 --grad-dtype bf16 --scaling blockwise --fp8-weights");
  expect_round_trip("--framework megatron --zero 2 --shard-size 8");
  expect_round_trip("--framework torchtitan --tp 2 --cp 2 --recompute per_op");
  expect_round_trip(
      "--framework torchtitan-eager --pp 2 --pipeline-schedule zb_v --recompute-layers 2");
}

Test(launch, with_no_framework_named_the_first_that_can_run_it_is_printed) {
  const tr_node *flat = winner_of(H100 "--mode 1d --dp 16 --zero 3 --recompute per_op");
  assert_holds(text_at(flat, "command"), "# torchtitan v0.2.0\n");
  assert_holds(text_at(tr_node_get(flat, "objections"), "megatron"), "not operations");
  cr_assert_null(tr_node_get(flat, "megatron"));
}
