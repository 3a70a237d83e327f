#include "tests/import/support.h"

#define JOB SMALL_LLAMA "world_size=16 micro_batch_size=1 global_batch_size=64 "
#define FLAGS                                                                                      \
  "--num-layers 30 --hidden-size 1024 --num-attention-heads 16 --seq-length 512 "                  \
  "--micro-batch-size 2 --vocab-size 1000 "

static const char *log_of(const char *settings, const char *rest) {
  return tr_format(test_arena(), "%s%s", argument_list(settings), rest);
}

static const char *steps(void) {
  return tr_format(test_arena(), "%s%s%s%s", iteration_line(10, 9000, 64),
                   iteration_line(20, 2000, 64), iteration_line(30, 5000, 64),
                   iteration_line(40, 2100, 64));
}

static const char *of_flags(const char *flags) {
  return import_row("flags.txt", tr_format(test_arena(), FLAGS "%s", flags), "--ranks 16");
}

Test(megatron, a_log_gives_the_median_after_the_first_report_and_the_later_memory) {
  const char *memory = "[Rank 0] (after 1 iterations) memory (MB) | allocated: 1.0 | max "
                       "allocated: 900.0 | reserved: 1.0 | max reserved: 900.0\n"
                       "[Rank 0] (after 2 iterations) memory (MB) | allocated: 1.0 | max "
                       "allocated: 2.0 | reserved: 3.0 | max reserved: 8.0"
                       "[Rank 1] (after 2 iterations) memory (MB) | allocated: 1.0 | max "
                       "allocated: 4.0 | reserved: 3.0 | max reserved: 6.0\n";
  assert_cells(
      import_row("a.log", tr_format(test_arena(), "%s%s", log_of(JOB, steps()), memory), ""),
      "op=step framework=megatron layers=32 kv_heads=8 mlp=swiglu dropout=false tied=false "
      "ranks=16 dtype=bf16 "
      "grad_dtype=fp32 time_us=2100000 peak_memory_bytes=4194304 reserved_bytes=8388608");
}

Test(megatron, the_files_of_one_job_are_one_row_and_other_jobs_are_others) {
  scratch_file("first.log", argument_list(JOB));
  scratch_file("last.log", steps());
  scratch_file("other.log", log_of(JOB "tensor_model_parallel_size=2", iteration_line(1, 1, 64)));
  imported_rows all = import("last.log first.log other.log");
  cr_assert_eq(all.count, 2);
  assert_cells(all.rows[0], "tp=1 time_us=2100000");
  assert_cells(all.rows[1], "tp=2 time_us=");
  assert_holds(all.notices, "other.log: no time");
  assert_holds(import("first.log").notices, "add its node's log");
  assert_refused("import last.log", "add the first node's log");
}

Test(megatron, each_restart_loses_its_first_report_and_a_ramp_keeps_its_last_batch) {
  const char *again = log_of(JOB, tr_format(test_arena(), "%s%s", iteration_line(50, 9000, 64),
                                            iteration_line(60, 2050, 64)));
  assert_cells(
      import_row("a.log", tr_format(test_arena(), "%s%s", log_of(JOB, steps()), again), ""),
      "time_us=2075000");
  const char *ramp =
      tr_format(test_arena(), "%s%s iteration 60/ 99 | elapsed time per iteration (ms): 3", steps(),
                iteration_line(50, 3000, 96));
  assert_cells(import_row("b.log", log_of(JOB, ramp), ""), "global_batch=96 time_us=3000000");
}

Test(megatron, a_run_that_does_not_fit_says_so) {
  assert_cells(
      import_row("a.log", log_of(JOB, "torch.OutOfMemoryError: CUDA out of memory.\n"), ""),
      "outcome=oom time_us=");
}

Test(megatron, a_log_and_its_flags_mean_the_same) {
  const char *logged = import_row(
      "a.log",
      argument_list(
          "num_layers=30 hidden_size=1024 ffn_hidden_size=4096 num_attention_heads=16 "
          "seq_length=512 micro_batch_size=2 "
          "vocab_size=1000 world_size=16 global_batch_size=8 num_query_groups=1 "
          "group_query_attention=False bf16=True "
          "fp8=hybrid fp8_recipe=mxfp8 accumulate_allreduce_grads_in_fp32=False "
          "context_parallel_size=2 "
          "cp_comm_type=['a2a'] attention_backend=AttnBackend.fused pipeline_model_parallel_size=2 "
          "virtual_pipeline_model_parallel_size=3 recompute_granularity=selective "
          "recompute_modules=['layernorm',_'mlp'] num_experts=None"),
      "");
  cr_assert_str_eq(logged, of_flags("--bf16 --fp8-format=hybrid --fp8-recipe mxfp8 "
                                    "--grad-reduce-in-bf16 --context-parallel-size 2 "
                                    "--cp-comm-type a2a --pipeline-model-parallel-size 2 "
                                    "--num-layers-per-virtual-pipeline-stage 5 "
                                    "--recompute-activations --recompute-modules layernorm mlp"));
  assert_cells(logged, "dtype=fp8 scaling=mx grad_dtype=bf16 cp_mode=all_to_all interleave=3 "
                       "kv_heads=16 mlp=gelu dropout=true "
                       "tied=true recompute=selective recompute_modules=layernorm+mlp");
}

Test(megatron, what_is_not_said_takes_megatrons_default) {
  assert_cells(of_flags("--swiglu"), "ffn=2688 global_batch=32 dtype=fp32 attention=unfused zero=0 "
                                     "grad_overlap=false recompute=none");
  assert_cells(of_flags("--fp16 --checkpoint-activations"),
               "framework=megatron-2022 grad_dtype=fp16 attention=unfused recompute=full");
  assert_cells(of_flags("--bf16 --use-distributed-optimizer --num-distributed-optimizer-instances "
                        "2 --recompute-granularity full "
                        "--recompute-method block --recompute-num-layers 7"),
               "zero=1 shard_size=8 recompute_layers=7");
  assert_cells(of_flags("--use-megatron-fsdp --data-parallel-sharding-strategy optim_grads"),
               "zero=2");
}

Test(megatron, uneven_stages_come_in_three_spellings) {
  assert_cells(
      of_flags("--pipeline-model-parallel-size 4 --account-for-embedding-in-pipeline-split "
               "--account-for-loss-in-pipeline-split"),
      "layer_split=7+8+8+7");
  assert_cells(of_flags("--pipeline-model-parallel-size 4 --decoder-last-pipeline-num-layers 6 "
                        "--num-virtual-stages-per-pipeline-rank 2"),
               "interleave=2 layer_split=4+4+4+3+4+4+4+3");
  assert_cells(
      of_flags(
          "--pipeline-model-parallel-size 2 --pipeline-model-parallel-layout 'Et*12|(t*9|)*2,L'"),
      "interleave=2 layer_split=12+9+9+0");
  scratch_file("odd.txt", FLAGS "--pipeline-model-parallel-size 4");
  assert_refused("import odd.txt --ranks 8", "30 layers cannot be cut into 4 chunks");
}

Test(megatron, experts_and_latent_attention) {
  assert_cells(
      of_flags(
          "--num-experts 64 --moe-ffn-hidden-size 256 --moe-shared-expert-intermediate-size 512 "
          "--moe-layer-freq '([0]*3 + [1]*27)' --expert-model-parallel-size 8 "
          "--tensor-model-parallel-size 2 "
          "--moe-token-dispatcher-type flex --multi-latent-attention --kv-lora-rank 512 "
          "--window-size 127,0"),
      "experts=64 top_k=2 expert_ffn=256 shared_experts=2 dense_layers=3 ep=8 expert_tp=2 "
      "dispatcher=deduplicated "
      "kv_rank=512 q_rank= rope_dim=64 head_dim=128 window=128");
}

Test(megatron, what_is_not_modelled_is_named_and_other_models_are_refused) {
  scratch_file("a.sh", FLAGS "--optimizer sgd --no-rope-fusion --lr 1e-4 --my-forks-offload");
  const char *notices = import("a.sh --ranks 1").notices;
  assert_holds(notices, "not modelled: optimizer=sgd, rope_fusion=False, my_forks_offload=True\n");
  scratch_file("b.sh", FLAGS "\n--hybrid-override-pattern M-M-");
  assert_refused("import b.sh --ranks 1", "b.sh:2: hybrid_override_pattern");
  assert_refused("import a.sh", "give --ranks");
}
