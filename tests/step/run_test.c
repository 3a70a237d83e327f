#include "model/base/random.h"
#include "sim/ops/step/run.h"
#include "tests/support/ask.h"

#define STEP                                                                                       \
  "op=step layers=2 hidden=512 heads=8 ffn=2048 vocab=1024 seq=512 global_batch=64 "               \
  "fidelity=estimate "

static const tr_machine *machine(void) {
  return built_in_machine("h100-sxm");
}

Test(run, days_and_cost_follow_from_the_step) {
  tr_row row = ask(machine(), STEP "ranks=8 train_tokens=300B price=2.5").row;
  double hours = 300e9 / (64 * 512) * tr_real(&row, TR_TIME_US) / 3600e6;
  assert_near(tr_real(&row, TR_DAYS), hours / 24, 1e-8);
  assert_near(tr_real(&row, TR_CHIP_HOURS), 8 * hours, 1e-8);
  assert_near(tr_real(&row, TR_COST), 20 * hours, 1e-8);
  cr_assert_eq(tr_real(&row, TR_GOODPUT), 1);
}

/* The share of the time that is kept, in a run that is played out failure by failure. */
static double played_goodput(double between_s, double work_s, double checkpoint_s,
                             double restart_s) {
  double now_s = 0, kept_s = 0, segment_s = work_s + checkpoint_s;
  for (uint64_t failure = 1; failure <= 400000; failure++) {
    double up_s = -between_s * log(((double)(tr_scramble(failure) >> 11) + 1) / 0x1p53);
    kept_s += work_s * floor(fmax(up_s - restart_s, 0) / segment_s);
    now_s += up_s;
  }
  return kept_s / now_s;
}

Test(run, goodput_is_that_of_a_played_run_with_the_best_interval) {
  tr_row row = ask(machine(), STEP "ranks=8 mtbf=8h checkpoint_time=5min restart_time=600s").row;
  double best_s = tr_real(&row, TR_CHECKPOINT_INTERVAL), goodput = tr_real(&row, TR_GOODPUT);
  assert_near(goodput, played_goodput(3600, best_s, 300, 600), 0.005);
  cr_assert_lt(played_goodput(3600, best_s * 1.3, 300, 600),
               played_goodput(3600, best_s, 300, 600));
  cr_assert_lt(played_goodput(3600, best_s / 1.3, 300, 600),
               played_goodput(3600, best_s, 300, 600));
}

Test(run, rare_failures_give_youngs_interval) {
  tr_row row = ask(machine(), STEP "ranks=8 mtbf=80000h checkpoint_time=1s").row;
  assert_near(tr_real(&row, TR_CHECKPOINT_INTERVAL), sqrt(2 * 10000 * 3600.0), 1e-3);
}

Test(run, the_interval_of_the_step_carries_over) {
  tr_row row = {0};
  tr_set_real(&row, TR_TIME_US, 100);
  tr_set_real(&row, TR_DAYS, 10);
  tr_add_run_intervals(&row);
  cr_assert_not(tr_has(&row, TR_LOW_DAYS));
  tr_set_real(&row, TR_LOW_US, 90);
  tr_set_real(&row, TR_HIGH_US, 120);
  tr_add_run_intervals(&row);
  cr_assert(tr_real(&row, TR_LOW_DAYS) == 9 && tr_real(&row, TR_HIGH_DAYS) == 12);
  cr_assert_not(tr_has(&row, TR_LOW_COST));
}

Test(run, counts_and_times_are_read_as_people_type_them) {
  static const struct {
    tr_field_id field;
    const char *typed, *written;
  } cases[] = {{TR_TRAIN_TOKENS, "1.4T", "1400000000000"},
               {TR_TRAIN_TOKENS, "300 b", "300000000000"},
               {TR_TRAIN_TOKENS, "15e12", "15000000000000"},
               {TR_MTBF, "2 Days", "172800s"},
               {TR_MTBF, "1.5h", "5400s"},
               {TR_CHECKPOINT_TIME, "500ms", "0.5s"},
               {TR_RESTART_TIME, "0", "0s"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    tr_value value;
    tr_error error;
    cr_assert(tr_parse_value(test_arena(), cases[i].field, cases[i].typed, &value, &error));
    cr_assert_str_eq(tr_format_value(test_arena(), cases[i].field, value), cases[i].written);
  }
  assert_refused("sim step --mtbf 50000", "not a time with its unit");
  assert_refused("sim step --restart-time 10m", "not a time with its unit");
  assert_refused("sim step --train-tokens 2TB", "not a count");
}

Test(run, half_a_question_is_told_what_it_lacks) {
  assert_holds(ask(machine(), STEP "ranks=8 price=2 explain").notes.items[0], "train_tokens");
  assert_declined(machine(), STEP "ranks=8 mtbf=1h", TR_BAD_INPUT, "mtbf needs checkpoint_time");
  assert_declined(machine(), STEP "ranks=8 mtbf=8s checkpoint_time=1h", TR_IMPOSSIBLE, "too often");
}
