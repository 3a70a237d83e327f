/* Every schedule of every op, on seeded random shapes and fabrics: a folded run equals the unfolded
 * one, the estimate follows it, and it does not beat the bound. */
#include "model/base/text.h"
#include "sim/ops/question/op.h"
#include "tests/engine/traffic.h"
#include "tests/support/ask.h"

#include <criterion/parameterized.h>

/* An estimate has all ranks in step. On these small and uneven fabrics it must be within the first
 * share of the engine's time in most cases of each op, and within the second in all. */
static const double usual_tolerance = 0.1, worst_tolerance = 0.8;

enum { ROUNDS = 4 }; /* for each value of a family's field */

/* In a pattern, [a|b] is one of those at random, and the field takes each of its values in turn. */
typedef struct {
  const char *ops;
  tr_field_id field;
  const char *pattern;
  const char *machine; /* NULL takes each test fabric, with ideal chips or GPUs */
} family;

#define GROUPS "[ranks=16|ranks=16|ranks=8|ranks=12|ranks=4 world=16|ranks=4 world=16 stride=4]"
#define MATMUL "m=[192|1536|6144] n=[384|3072] k=[384|3072|12288]"
#define EXPERTS "tokens=[3|512|8192] hidden=[512|4096] experts=[48|96] top_k=[1|2|6] "
#define MODEL                                                                                      \
  "layers=4 hidden=[512|2048] ffn=4096 heads=8 vocab=4096 seq=[256|1024] global_batch=32 "         \
  "microbatch=[2|4] recompute=[none|selective|full] zero=[0|1|2|3] ranks=16 "

static const family families[] = {
    {"gemm", TR_DTYPE, MATMUL},
    {"transpose", TR_SPLIT, "rows=[32|96] cols=[64|256] tiles=[1|16]", "ipu-gc200"},
    {"transpose", TR_ALGORITHM, "rows=[256|4096] cols=[512|8192] ranks=[4|8|16]"},
    {"sparse", TR_DTYPE, "m=[128|256] k=256 n=[16|64] density=0.1 block=[1|4]", "ipu-gc200"},
    {"all_reduce all_gather reduce_scatter all_to_all sendrecv broadcast reduce", TR_ALGORITHM,
     GROUPS " bytes=[4800|3MB|96MB] rings=[1|1|2]"},
    {"ag_matmul matmul_rs matmul_ar", TR_SCHEDULE, GROUPS " " MATMUL},
    {"linear", TR_MODE, "ranks=[4|8|16] " MATMUL " pass=[forward|both] pair=[true|false]"},
    {"gemm", TR_SCALING, MATMUL " dtype=fp8", "b200-sxm"},
    {"attention", TR_PASS,
     "batch=[1|4] seq=[100|4096] heads=[8|32] kv_heads=[2|8] head_dim=[64|128] window=[0|256]"},
    {"moe", TR_PASS, EXPERTS "expert_ffn=[256|2048] ep=[1|4] routing=[balanced|power_law_1.2]"},
    {"dispatch combine", TR_DISPATCHER, EXPERTS GROUPS " node_limit=[2|16]"},
    {"step", TR_TP_OVERLAP, MODEL "tp=[2|4] pp=[1|2] sequence_parallel=true"},
    {"step", TR_MODE, MODEL "tp=[4|8] pp=2 interleave=[1|2] order=[tp-dp-pp|tp-pp-dp]"},
};

static const char *fill_in(uint64_t *state, const char *pattern) {
  const char *open = strchr(pattern, '[');
  if (!open)
    return pattern;
  const char *close = strchr(open, ']'), *chosen = open + 1;
  for (int seen = 1; (open = strpbrk(open + 1, "|]")) < close;)
    chosen = draw(state, 0, seen++) ? chosen : open + 1;
  return tr_format(test_arena(), "%.*s%.*s%s", (int)strcspn(pattern, "["), pattern,
                   (int)strcspn(chosen, "|]"), chosen, fill_in(state, close + 1));
}

static bool covers(const family *of, const char *op) {
  return strstr(tr_format(test_arena(), " %s ", of->ops), tr_format(test_arena(), " %s ", op));
}

Test(registry, every_op_has_a_family) {
  for (int op = 0; tr_op_at(op); op++) {
    int count = 0;
    for (int i = 0; i < TR_COUNT(families); i++)
      count += covers(&families[i], tr_op_at(op)->name);
    cr_expect_gt(count, 0, "%s", tr_op_at(op)->name);
  }
}

static void expect_same_numbers(const tr_row *folded, const tr_row *whole, const char *what) {
  for (tr_field_id field = 0; field < TR_FIELD_COUNT; field++)
    if (tr_fields[field].type != TR_TYPE_TEXT &&
        tr_integer(folded, field) != tr_integer(whole, field))
      cr_expect_fail("%s: folding changes %s", what, tr_fields[field].name);
}

/* Returns the estimate's error, or NaN if the schedule does not apply. */
static double check(const tr_machine *machine, const char *question, const char *where) {
  const char *what = tr_format(test_arena(), "%s on %s, %s", question, machine->name, where);
  tr_answer answer;
  tr_error error;
  if (!try_to_ask(machine, question, &answer, &error)) {
    cr_expect_eq(error.status, TR_IMPOSSIBLE, "%s: %s", what, error.message);
    return NAN;
  }
  tr_row run = answer.row, whole = ask(machine, "%s fold=off", question).row;
  tr_row estimate = ask(machine, "%s fidelity=estimate", question).row;
  double time_us = tr_real(&run, TR_TIME_US), bytes = tr_real(&run, TR_BYTES_PER_RANK);
  double miss = fabs(tr_real(&estimate, TR_TIME_US) / time_us - 1);
  expect_same_numbers(&run, &whole, what);
  cr_expect_geq(time_us, tr_real(&run, TR_BOUND_US) * (1 - 1e-6), "%s", what);
  cr_expect_leq(fabs(tr_real(&estimate, TR_BYTES_PER_RANK) - bytes), 1e-9 * bytes, "%s", what);
  cr_expect_leq(miss, worst_tolerance, "%s: the estimate is off by %g", what, miss);
  return miss;
}

static double check_somewhere(const family *of, const char *question, uint64_t *state) {
  if (of->machine)
    return check(built_in_machine(of->machine), question, "as built in");
  const char *fabric = test_fabrics[draw(state, 0, TEST_FABRICS - 1)];
  return check((draw(state, 0, 1) ? gpus_on : ideal_on)(fabric), question, fabric);
}

static void check_family(const family *of, const char *op, uint64_t state) {
  const tr_field *field = &tr_fields[of->field];
  int answered = 0, close = 0;
  for (const char *const *value = field->choices; *value; value++)
    for (int round = 0; round < ROUNDS && strcmp(*value, "best") != 0; round++) {
      const char *question = tr_format(test_arena(), "op=%s %s=%s %s", op, field->name, *value,
                                       fill_in(&state, of->pattern));
      double miss = check_somewhere(of, question, &state);
      answered += !isnan(miss);
      close += miss <= usual_tolerance;
    }
  cr_expect_gt(2 * close, answered, "%s: %d of %d estimates are close", op, close, answered);
}

ParameterizedTestParameters(registry, folds_and_estimates_hold) {
  static int indices[TR_COUNT(families)];
  for (int i = 0; i < TR_COUNT(families); i++)
    indices[i] = i;
  return cr_make_param_array(int, indices, TR_COUNT(families));
}

ParameterizedTest(const int *index, registry, folds_and_estimates_hold) {
  for (int op = 0; tr_op_at(op); op++)
    if (covers(&families[*index], tr_op_at(op)->name))
      check_family(&families[*index], tr_op_at(op)->name, op * 100 + *index);
}
