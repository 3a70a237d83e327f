/* Lists of machines and rank counts, and the verdict on them. */
#include "sim/study/cases/cases.h"
#include "tests/support/support.h"

#define JOB                                                                                        \
  "explore --layers 4 --hidden 1024 --heads 8 --ffn 4096 --vocab 1024 --seq 512 "                  \
  "--global-batch 16 --fidelity estimate --top 1 "

static const tr_node *best_of(const tr_node *explored) {
  return tr_node_item(tr_node_get(explored, "best"), 0);
}

Test(cases, each_is_what_it_would_be_alone) {
  const tr_node *all =
      tilerank_json(JOB "--machine 'a100-sxm, h100-sxm' --ranks 4,2 --train-tokens 1B "
                        "--price H100_SXM=3,a100-sxm=1 --set 'fabric.0.latency=1 us,9 us'");
  const tr_node *cases = tr_node_get(all, "cases");
  cr_assert_eq(tr_node_length(cases), 8);
  double least_days = INFINITY, least_cost = INFINITY;
  for (int i = 0; i < 8; i++) {
    const tr_node *alone = best_of(tilerank_json(
        JOB "--machine %s --ranks %d --train-tokens 1B --price %d --set 'fabric.0.latency=%d us'",
        i < 4 ? "a100-sxm" : "h100-sxm", i % 2 ? 4 : 2, i < 4 ? 1 : 3, i / 2 % 2 ? 9 : 1));
    cr_assert_eq(number_at(best_of(tr_node_item(cases, i)), "cost"), number_at(alone, "cost"));
    least_days = fmin(least_days, number_at(alone, "days"));
    least_cost = fmin(least_cost, number_at(alone, "cost"));
  }
  cr_assert_eq(number_at(best_of(tr_node_item(cases, number_at(all, "fastest"))), "days"),
               least_days);
  cr_assert_eq(number_at(best_of(tr_node_item(cases, number_at(all, "cheapest"))), "cost"),
               least_cost);
}

Test(cases, the_best_upgrade_is_the_value_that_holds_the_job_back) {
  const char *slow[][2] = {{"fabric.0.bandwidth=1 MB/s", "link"},
                           {"chip.peak.bf16=1 GFLOP/s", "compute"}};
  for (int i = 0; i < 2; i++) {
    const tr_node *all = tilerank_json(JOB "--machine ideal --ranks 2,4 --set '%s'", slow[i][0]);
    const tr_node *upgrade = tr_node_item(tr_node_get(all, "upgrades"), 0);
    cr_assert_str_eq(text_at(upgrade, "value"), slow[i][1]);
    assert_near(number_at(upgrade, "gain_pct"), 100, 0.02); /* it takes nearly all the time */
  }
}

Test(cases, one_that_cannot_run_says_why_and_the_rest_go_on) {
  outcome done =
      tilerank(JOB "--machine ideal --ranks 3,4 --tp 2 --set 'chip.memory.size=1 MiB,1 TiB'");
  cr_assert_eq(done.status, 0, "%s", done.err);
  assert_holds(done.out, "no layout fits the memory");
  assert_holds(done.out, "On 4 x ideal with chip.memory.size=1 TiB it takes");
}

Test(cases, a_doubtful_list_is_refused) {
  assert_refused(JOB "--machine ideal --ranks 3,5 --tp 2", "no case can run");
  assert_refused(JOB "--machine ideal --ranks 1,024", "write 1024");
  assert_refused(JOB "--machine ideal --ranks 4,4.0", "listed twice");
  assert_refused(JOB "--machine ideal --ranks 4 --price 2,5", "give one number");
  assert_refused(JOB "--machine ideal,h100-sxm --ranks 4 --price ideal=2", "h100-sxm has none");
  assert_refused(JOB "--machine ideal --ranks 4 --price idael=2", "names none of the machines");
}

static tr_offer offer(const char *hardware, int ranks, double tokens_per_s, double error) {
  tr_row *row = TR_NEW(test_arena(), tr_row);
  tr_set_integer(row, TR_RANKS, ranks);
  tr_set_real(row, TR_TOKENS_PER_S, tokens_per_s);
  tr_set_real(row, TR_TIME_US, 1e9 / tokens_per_s);
  if (error) {
    tr_set_real(row, TR_LOW_US, (1 - error) * 1e9 / tokens_per_s);
    tr_set_real(row, TR_HIGH_US, (1 + error) * 1e9 / tokens_per_s);
  }
  return (tr_offer){hardware, row};
}

Test(cases, chips_pay_while_a_doubling_gains_half) {
  /* 12 is an awkward count. From 8 to 32 each doubling gains 1.6; from 32 to 128, 1.25. */
  tr_offer offers[] = {offer("a", 8, 100, 0),   offer("a", 12, 101, 0), offer("a", 32, 256, 0),
                       offer("a", 128, 400, 0), offer("b", 8, 50, 0),   offer("b", 16, 99, 0)};
  tr_verdict verdict = tr_weigh_offers(test_arena(), offers, 6);
  cr_assert(verdict.fastest == &offers[3] && !verdict.cheapest);
  cr_assert(verdict.limits.items[0].last_paying == &offers[2] && verdict.limits.items[0].beyond);
  assert_near(verdict.limits.items[0].gain, 1.25, 1e-12);
  cr_assert(verdict.limits.items[1].last_paying == &offers[5] && !verdict.limits.items[1].beyond);
}

Test(cases, a_lead_within_the_intervals_is_called_so) {
  for (int wide = 0; wide < 2; wide++) {
    tr_offer offers[] = {offer("a", 8, 120, wide ? 0.1 : 0.05), offer("b", 8, 100, 0.1)};
    const char *rival = tr_weigh_offers(test_arena(), offers, 2).sentences.items[1];
    assert_holds(rival, "8 x b, takes 20% longer");
    cr_assert_eq(strstr(rival, "within the model's error") != NULL, wide);
  }
}
