#include "tests/import/support.h"

#define LINE(text) "[rank0]:[titan] 2030-01-01 00:00:00,000 - root - INFO - " text "\n"
#define STEP(step, memory, rate)                                                                   \
  LINE("\x1b[31mstep: " step "  \x1b[32mloss:  7.0  \x1b[33mmemory: " memory                       \
       "GiB(50%)  \x1b[34mtps: " rate "  \x1b[35mmfu: 1%\x1b[39m")
#define STEPS                                                                                      \
  STEP(" 1", "9.00", "100")                                                                        \
  STEP("10", "2.00", "8,192") STEP("20", "3.00", "4,096") STEP("30", "2.00", "9,000")
#define BATCH                                                                                      \
  LINE("Trainer is initialized with local batch size 4, global batch size 8, gradient "            \
       "accumulation steps 1, sequence length 8192, total steps 9")

static const char LOG[] = LINE(
    "Building device mesh with parallelism: pp=2, dp_replicate=1, dp_shard=2, cp=1, tp=2, ep=1")
    LINE("Model llama3 8B \x1b[31msize: 8,030,261,248 total parameters")
        LINE("Applied selective activation checkpointing to the model")
            LINE("Compiling each TransformerBlock with torch.compile")
                LINE("Using pipeline schedule Interleaved1F1B with 2 microbatches and 4 stages.")
                    BATCH STEPS;

static const char TOML[] =
    "[job]\ndescription = \"a # b\"  # remark\n\n[model]\nname = 'llama3'\nflavor = \"70B\"\n"
    "converters = [\n  \"float8\",  # fast\n]\n[training]\nlocal_batch_size = 2\nseq_len = 8_192\n"
    "[parallelism]\ndata_parallel_replicate_degree = 2\ntensor_parallel_degree = 8\n"
    "enable_async_tensor_parallel = true\n[quantize.linear.float8]\nrecipe_name = \"rowwise\"\n";

/* 8 sequences of 8192 on 8 ranks, at 8192 tokens a second each, take 1 s. */
Test(torchtitan, a_logs_rate_gives_its_step) {
  assert_cells(import_row("a.log", LOG, ""),
               "framework=torchtitan layers=32 ffn=14336 ranks=8 tp=2 pp=2 interleave=2 "
               "layer_split=8+9+8+7 microbatch=2 "
               "global_batch=8 seq=8192 zero=3 sequence_parallel=true recompute=per_op "
               "time_us=1000000 reserved_bytes=3221225472");
}

Test(torchtitan, an_old_log_lists_its_mesh_and_its_sizes) {
  const char *log = LINE("Building 2-D device mesh with ['dp_replicate', 'dp_shard'], [2, 4]") LINE(
      "Building llama3 mine with ModelArgs(dim=3072, n_layers=10, n_heads=24, "
      "n_kv_heads=None, vocab_size=999, multiple_of=1024, ffn_dim_multiplier=1.3)") BATCH STEPS;
  assert_cells(import_row("a.log", log, ""), "framework=torchtitan-eager hidden=3072 ffn=11264 "
                                             "kv_heads= ranks=8 shard_size=4 recompute=none");
}

Test(torchtitan, a_toml_takes_the_defaults_of_its_release) {
  assert_cells(import_row("a.toml", TOML, "--ranks 64"),
               "layers=80 seq=8192 microbatch=2 global_batch=16 tp=8 shard_size=4 "
               "tp_overlap=decomposed dtype=fp8 scaling=rowwise "
               "grad_dtype=fp32 recompute=full recompute_layers=40 time_us=");
  assert_refused("import a.toml", "give --ranks");
  assert_refused("import a.toml --ranks 24", "does not divide");
}

Test(torchtitan, flags_override_the_toml_and_the_toml_completes_the_log) {
  scratch_file("a.toml", TOML);
  const char *script = "NGPU=32 CONFIG_FILE=a.toml ./run_train.sh "
                       "--activation-checkpoint.selective-ac-option=op --compile.enable "
                       "--parallelism.no-enable-async-tensor-parallel";
  assert_cells(import_row("a.sh", script, "a.toml"),
               "ranks=32 layers=80 recompute=per_op framework=torchtitan tp_overlap=serial");
  assert_refused("import a.sh", "its settings are in a.toml");
  scratch_file("b.toml",
               "[model]\nflavor = \"8B\"\n[activation_checkpoint]\nselective_ac_option = '4'\n");
  assert_cells(import_row("a.log", LOG, "b.toml"),
               "recompute=full recompute_layers=2 time_us=1000000");
}

Test(torchtitan, what_is_missing_or_broken_is_named) {
  scratch_file("tail.log", STEPS);
  assert_refused("import tail.log", "add the start of the log");
  scratch_file("a.toml", "[model]\nname = \"mine\"\nflavor = \"3B\"\n");
  assert_refused("import a.toml --ranks 8",
                 "a.toml:3: the sizes of the model mine 3B are not known");
  assert_cells(import("a.toml --ranks 8 --model llama3-8b").rows[0], "model=llama3-8b layers=");
  scratch_file("b.toml", "[model]\n\nname = \"llama3\n");
  assert_refused("import b.toml", "b.toml:3: this is not TOML");
}

/* Llama 3 8B with a vocabulary of 32,000 has 2 x 96,256 x 4,096 fewer parameters. */
Test(torchtitan, the_true_sizes_settle_the_notice_on_parameters) {
  const char *count = strstr(LOG, "8,030,261,248");
  scratch_file("a.log",
               tr_format(test_arena(), "%.*s7,241,732,096%s", (int)(count - LOG), LOG, count + 13));
  assert_holds(import("a.log").notices, "give the true sizes");
  cr_assert_not(strstr(import("a.log --vocab 32000").notices, "give the true sizes"));
}
