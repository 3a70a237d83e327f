/* What must hold of every search, on seeded random questions. */
#include "model/base/integer.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "tests/support/ask.h"

#include <inttypes.h>

static void assert_no_name_wins(const tr_machine *machine, const char *question,
                                const char *searched, const char *field, const char *const *names) {
  double best_us = ask_time_us(machine, "%s %s", question, searched);
  for (; *names; names++) {
    const char *named = tr_format(test_arena(), "%s %s=%s", question, field, *names);
    tr_answer answer;
    tr_error error;
    if (try_to_ask(machine, named, &answer, &error))
      cr_expect_leq(best_us, tr_real(&answer.row, TR_TIME_US) * (1 + 1e-9), "%s: %s: %g us, not %g",
                    machine->name, named, tr_real(&answer.row, TR_TIME_US), best_us);
  }
}

static void assert_best(const tr_machine *machine, const char *question, tr_field_id field) {
  const char *name = tr_fields[field].name;
  assert_no_name_wins(machine, question, tr_format(test_arena(), "%s=best", name), name,
                      tr_fields[field].choices);
}

static int draw_ranks(uint64_t *seed) {
  static const int counts[] = {2, 3, 4, 6, 8, 9, 10, 12};
  return counts[tr_random_between(seed, 0, TR_COUNT(counts) - 1)];
}

/* Sizes that every layout of the ranks divides. */
static const char *draw_product(uint64_t *seed, const char *op) {
  int64_t ranks = draw_ranks(seed), m = ranks << tr_random_between(seed, 0, 9);
  int64_t n = ranks << tr_random_between(seed, 0, 8), k = ranks << tr_random_between(seed, 0, 8);
  return tr_format(test_arena(), "op=%s ranks=%" PRId64 " m=%" PRId64 " n=%" PRId64 " k=%" PRId64,
                   op, ranks, m, n, k);
}

static const char *const machines[] = {"h100-sxm", "tpu-v5p", "mi300x"};
static const char *const matmuls[] = {"ag_matmul", "matmul_rs", "matmul_ar"};

Test(search, no_named_schedule_or_algorithm_beats_a_matmuls_best) {
  uint64_t seed = 1;
  for (int i = 0; i < 18; i++) {
    const tr_machine *machine = built_in_machine(machines[i % 3]);
    const char *question = draw_product(&seed, matmuls[i / 3 % 3]);
    assert_best(machine, question, TR_SCHEDULE);
    assert_best(machine,
                tr_format(test_arena(), "%s schedule=%s", question, i % 2 ? "serial" : "pipelined"),
                TR_ALGORITHM);
  }
  assert_best(built_in_machine("tpu-v5p"), "op=ag_matmul ranks=24 m=24 n=160 k=16", TR_SCHEDULE);
}

Test(search, nor_a_layers) {
  uint64_t seed = 2;
  for (int i = 0; i < 9; i++) {
    const tr_machine *machine = built_in_machine(machines[i % 3]);
    const char *question = draw_product(&seed, i % 2 ? "linear style=row" : "linear");
    const char *in_1d = tr_format(test_arena(), "%s mode=1d sequence_parallel=true", question);
    assert_best(machine, question, TR_MODE);
    assert_best(machine, in_1d, TR_SCHEDULE);
    assert_best(machine, in_1d, TR_ALGORITHM);
  }
  assert_best(built_in_machine("h100-sxm"),
              "op=linear ranks=18 m=18432 n=9216 k=288 style=row mode=1d sequence_parallel=true",
              TR_SCHEDULE);
}

Test(search, nor_a_collectives_whose_slice_no_named_one_beats) {
  static const char *const ops[] = {"all_reduce", "all_gather", "all_to_all", "broadcast"};
  static const char *const slices[] = {"x12",   "x6,y2",    "x2,y6",    "x4,y3",
                                       "x3,y4", "x2,y2,z3", "x3,y2,z2", NULL};
  const tr_machine *torus = built_in_machine("tpu-v5p");
  uint64_t seed = 3;
  for (int i = 0; i < 12; i++) {
    const char *sized =
        tr_format(test_arena(), "op=%s bytes=%d", ops[i % 4], 1 << tr_random_between(&seed, 4, 28));
    assert_best(torus, tr_format(test_arena(), "%s ranks=%d", sized, draw_ranks(&seed)),
                TR_ALGORITHM);
    assert_no_name_wins(torus, tr_format(test_arena(), "%s ranks=12", sized), "", "mapping",
                        slices);
  }
}

static int64_t memory_of(const tr_machine *machine, const char *question, const char *fidelity) {
  tr_answer answer = ask(machine, "%s fidelity=%s", question, fidelity);
  return tr_integer(&answer.row, TR_PEAK_MEMORY_BYTES);
}

/* A search ranks by `fits` before it simulates. */
Test(search, a_layers_estimate_has_the_engines_memory) {
  static const char *const layouts[] = {"mode=2d",
                                        "mode=2.5d depth=4",
                                        "mode=3d",
                                        "mode=1d",
                                        "mode=1d schedule=pipelined pair=true",
                                        "mode=1d sequence_parallel=true schedule=decomposed",
                                        "mode=1d sequence_parallel=true schedule=fused style=row"};
  for (int i = 0; i < 2 * TR_COUNT(layouts); i++) {
    const tr_machine *machine = built_in_machine(i % 2 ? "ipu-bow" : "h100-sxm");
    const char *question = tr_format(test_arena(), "op=linear ranks=%d m=2048 n=4096 k=1024 %s",
                                     i / 2 == 2 ? 8 : 16, layouts[i / 2]);
    cr_expect_eq(memory_of(machine, question, "estimate"), memory_of(machine, question, "event"),
                 "%s: %s", machine->name, question);
  }
}
