#include "model/base/random.h"
#include "tests/import/support.h"

#include <stdio.h>
#include <unistd.h>

#define LAUNCH                                                                                     \
  "torchrun --nproc_per_node 8 --nnodes 2 pretrain_gpt.py --num-layers 8 --hidden-size 512 "       \
  "--num-attention-heads 8 --seq-length 64 --micro-batch-size 1 --vocab-size 99 "

static const char *of_script(const char *text, const char *arguments) {
  return import_row("run.sh", text, arguments);
}

static void assert_script_refused(const char *text, const char *part) {
  scratch_file("run.sh", text);
  assert_refused("import run.sh", part);
}

Test(scripts, variables_arrays_and_arithmetic) {
  assert_cells(
      of_script(
          "#!/bin/bash\r\n#SBATCH --nodes=4\r\nexport GPUS=8 TP=2\r\nPP=${PP:-2}  # stages\r\n"
          "BATCH=$((SLURM_NNODES * $GPUS / (TP*PP) * 3))\r\n"
          "MODEL=(\r\n  --num-layers 8  # --num-layers 9\r\n  --hidden-size `expr 64 \\* "
          "8`\r\n)\r\n"
          "MODEL+=(--num-attention-heads 8)\r\n"
          "REST=\" \\\r\n --seq-length 64 --micro-batch-size 1 \\\r\n --data-path $DATA $MORE "
          "--save $(pwd)/x\"\r\n"
          "CMD=\"torchrun --nnodes=$SLURM_NNODES --nproc_per_node $GPUS $SRC/pretrain_gpt.py "
          "${MODEL[@]} $REST\"\r\n"
          "echo $CMD\r\ncat > notes <<END\r\nx --num-layers 1 --hidden-size 1\r\nEND\r\n"
          "srun bash -c \"$CMD --tensor-model-parallel-size $TP --pipeline-model-parallel-size $PP "
          "\\\r\n"
          "  --global-batch-size $BATCH --bf16 2>&1 | tee log\" > out\r\n",
          ""),
      "ranks=32 layers=8 hidden=512 tp=2 pp=2 global_batch=24 dtype=bf16 vocab=50257");
}

Test(scripts, conditions_that_the_text_decides_are_followed) {
  const char *script = "SIZE=${1:-small}\nif [ $SIZE = big ]; then TP=8\nelif [[ $SIZE == s* && 2 "
                       "-gt 1 ]]; then\n TP=2\nelse TP=4; fi\n"
                       "case $SIZE in\n big|huge) T=--fp16;;\n *) T=--bf16 ;;\nesac\n[ $TP -gt 2 ] "
                       "&& T=\"$T --sequence-parallel\"\n"
                       "if [ -n \"$KEY\" ]; then T=\"$T --wandb-project x\"; fi\n"
                       "unused() { TP=1; }\nfunction main {\n" LAUNCH
                       "--tensor-model-parallel-size $TP $T \"$@\"\n}\nmain --swiglu\n";
  assert_cells(of_script(script, ""), "tp=2 dtype=bf16 sequence_parallel=false mlp=swiglu");
  assert_holds(import("run.sh").notices, "run.sh:1: $1 is taken to have its default");
  assert_cells(of_script(script, "--var 1=big"), "tp=8 dtype=fp16 sequence_parallel=true");
}

Test(scripts, what_cannot_be_known_is_refused_with_its_line) {
  assert_script_refused("\n" LAUNCH "\\\n --tensor-model-parallel-size $TP",
                        "run.sh:3: $TP is not set in the file");
  assert_cells(import("run.sh --var TP=4").rows[0], "tp=4");
  assert_script_refused("B=$(touch ran; echo 8)\n" LAUNCH "--global-batch-size $((2 * B))",
                        "run.sh:1: $(touch ran; echo 8) would have to be run");
  cr_assert_neq(access(scratch_path("ran"), F_OK), 0);
  assert_script_refused("A=\nif [ -f x ]; then\n A=--bf16\nfi\n" LAUNCH "$A",
                        "run.sh:2: the file alone does not decide");
  assert_script_refused(
      "TP=1\nif hostname; then TP=2; fi\n" LAUNCH "--tensor-model-parallel-size $TP", "run.sh:2:");
  assert_script_refused("for P in 1 2; do\n" LAUNCH "--pipeline-model-parallel-size $P\ndone",
                        "$P takes several values");
  assert_script_refused(LAUNCH "--lr 1 $EXTRA",
                        "$EXTRA is not set in the file, and it may hold flags");
  assert_cells(import("run.sh --var EXTRA=").rows[0], "layers=8");
  assert_script_refused(LAUNCH "\\\n --global-batch-size many", "run.sh:2: global_batch_size");
  assert_script_refused("f() { f; f; }\nf\n" LAUNCH, "expands without end");
}

Test(scripts, a_list_of_flags_or_of_variables_is_enough) {
  assert_cells(of_script("--num-layers 8\n--hidden-size 512\n# --swiglu\n--num-attention-heads "
                         "8\n--seq-length 64\n--micro-batch-size 1\n",
                         "--ranks 2"),
               "layers=8 mlp=gelu global_batch=2");
  assert_cells(of_script("```bash\n" LAUNCH "--global-batch-size\u00a032\n```\n", ""),
               "global_batch=32");
  assert_cells(of_script("A=\"--num-layers 8 --hidden-size 512\"\nB=(--num-attention-heads 8 "
                         "--seq-length 64 --micro-batch-size 1)",
                         "--ranks 2"),
               "layers=8 seq=64");
}

static const char *random_sum(uint64_t *seed, int depth) {
  static const char *const signs[] = {"+", "-", "*", "/", "%", "<", "=="};
  uint64_t draw = *seed = tr_scramble(*seed + 1);
  if (!depth)
    return tr_format(test_arena(), "%d", (int)(draw % 9) + 1);
  const char *sign = signs[draw % 7], *left = random_sum(seed, depth - 1);
  const char *right = random_sum(seed, strchr("/%", *sign) ? 0 : depth - 1);
  return tr_format(test_arena(), draw & 64 ? "(%s %s %s)" : "%s %s %s", left, sign, right);
}

Test(scripts, arithmetic_agrees_with_the_shell) {
  uint64_t seed = 7;
  for (int trial = 0; trial < 25; trial++) {
    const char *sum = tr_format(test_arena(), "B=$((1000000 + (%s)))\n", random_sum(&seed, 3));
    FILE *shell = popen(tr_format(test_arena(), "%secho $B", sum), "r");
    char want[32];
    cr_assert_eq(fscanf(shell, "%31s", want), 1);
    pclose(shell);
    assert_cells(of_script(tr_format(test_arena(), "%s" LAUNCH "--global-batch-size $B", sum), ""),
                 tr_format(test_arena(), "global_batch=%s", want));
  }
}

#define WITH_TP_AND_PP LAUNCH "--tensor-model-parallel-size $TP --pipeline-model-parallel-size $PP"

Test(scripts, a_function_gives_back_its_arguments_and_locals) {
  assert_cells(
      of_script("TP=2\nsay() { local TP=8; echo $1; }\nsay 1\nPP=$1\n" WITH_TP_AND_PP, "--var 1=4"),
      "tp=2 pp=4");
  assert_cells(of_script("f() { TP=$1; PP=${2:-1}; }\nf 8 2\nf 4\n" WITH_TP_AND_PP, ""),
               "tp=4 pp=1");
  assert_cells(
      of_script("main() { TP=$1; PP=$2; }\nmain \"$@\"\n" WITH_TP_AND_PP, "--var 1=4 --var 2=2"),
      "tp=4 pp=2");
}

Test(scripts, shift_moves_on_to_the_next_argument) {
  assert_cells(of_script("TP=$1; shift; PP=$1\n" WITH_TP_AND_PP, "--var 1=4 --var 2=2"),
               "tp=4 pp=2");
  assert_refused("import run.sh --var 1=4", "$2 is not set");
}

Test(scripts, a_value_that_only_running_would_change_is_not_kept) {
  assert_script_refused("TP=2; PP=1\n((TP *= 2))\n" WITH_TP_AND_PP, "run.sh:2: ((...)) would have");
  assert_script_refused("TP=1; PP=1\nfor i in 1 2; do TP=$((TP * 2)); done\n" WITH_TP_AND_PP,
                        "$TP changes with each turn");
  assert_cells(of_script("TP=2; PP=1\nif ((TP == 2)); then PP=2; fi\n" WITH_TP_AND_PP, ""),
               "tp=2 pp=2");
}

Test(scripts, slurm_gives_what_the_user_has_not) {
  const char *script = "#SBATCH -J x -N 2 --gpus-per-node=4\nTP=$SLURM_NNODES "
                       "PP=$SLURM_GPUS_ON_NODE\n" WITH_TP_AND_PP;
  assert_cells(of_script(script, ""), "tp=2 pp=4");
  assert_cells(of_script(script, "--var SLURM_NNODES=4"), "tp=4 pp=4");
}
