#include "model/base/text.h"
#include "sim/study/measure/measurements.h"
#include "tests/support/support.h"

static tr_measurements read_rows(const char *text) {
  tr_measurements all = {0};
  tr_error error;
  cr_assert(tr_read_measurements(test_arena(), scratch_file("m.csv", text), true, &all, &error),
            "%s", error.message);
  return all;
}

/* 2 x 1000^3 FLOP take 20 us at the ideal chip's 100 TFLOP/s. */
Test(columns, a_setting_applies_to_its_row) {
  scratch_file("m.csv", "op;m;n;k;chip.peak.bf16 (TFLOP/s);time_us\ngemm;1000;1000;1000;12,5;160\n"
                        "gemm;1000;1000;1000;;20\ngemm;1000;1000;1000;0,05 PFLOP/s;40\n");
  cr_assert_lt(number_at(tilerank_json("compare m.csv --machine ideal"), "mean_error_pct"), 1e-6);
  outcome done = tilerank("predict m.csv --machine ideal");
  assert_holds(done.out, "12.5,160,160,");
  cr_assert_str_empty(done.err);
  done = tilerank("predict m.csv --machine ideal --set 'chip.peak.bf16=25 TFLOP/s'");
  assert_holds(done.out, "25 TFLOP/s,160,80,");
}

Test(columns, a_misspelt_setting_is_refused_and_another_dotted_name_is_carried) {
  scratch_file("m.csv", "op,m,n,k,fabric.0.bandwith\ngemm,8,8,8,1 GB/s\n");
  assert_refused("predict m.csv --machine ideal", "did you mean 'fabric.0.bandwidth'");
  scratch_file("m.csv", "op,m,n,k,chip.temperature\ngemm,8,8,8,61\n");
  assert_holds(tilerank("predict m.csv --machine ideal").err, "without effect");
}

Test(columns, memory_and_outcomes) {
  tr_measurements all = read_rows("op,time_us,peak_memory_bytes,reserved_bytes,outcome\n"
                                  "step,5,1 GiB,1.5 GiB,ok\nstep,0,,3000,OOM\nstep,7,,,passed\n");
  cr_assert_eq(all.rows.count, 2);
  cr_assert_eq(all.rows.items[0]->peak_memory_bytes, 1 << 30);
  cr_assert_eq(all.rows.items[0]->reserved_bytes, 3 << 29);
  cr_assert_eq(all.untimed.count, 1);
  cr_assert_eq(all.untimed.items[0]->outcome, TR_OUTCOME_OOM);
  cr_assert_eq(all.untimed.items[0]->reserved_bytes, 3000);
  assert_holds(all.notes.items[0], "m.csv:4: outcome: unknown value 'passed'");
  assert_holds(all.notes.items[1], "want of a time: 1, of which 1 did not fit");
}

/* The fields of release 0.2.0 number 80, and its files may hold anything under any other name. */
Test(columns, only_the_first_fields_refuse_what_does_not_suit_them) {
  int strict = 0;
  for (int id = 0; id < TR_FIRST_ANSWER_FIELD; id++) {
    const char *name = tr_fields[id].name;
    scratch_file("m.csv", tr_format(test_arena(),
                                    "%s,op,machine,rows,cols\nsee §2,transpose,ideal,8,8\n", name));
    outcome done = tilerank("predict m.csv");
    if (!strstr(done.err, tr_format(test_arena(), "column %s is without effect in 1 of 1", name))) {
      strict++;
      continue;
    }
    cr_assert_eq(done.status, 0, "%s", done.err);
    assert_holds(done.out, "see §2,transpose");
  }
  cr_assert_eq(strict, 80);
}

Test(columns, ditto_marks_swallow_no_rows) {
  scratch_file("m.csv", "op,m,n,k,note\ngemm,8,8,8,\"\ngemm,9,8,8,b\ngemm,7,8,8,\"\n");
  assert_refused("predict m.csv --machine ideal", "m.csv:2: a stray or unclosed quote");
  tr_measurements all = read_rows("op,time_us,note\ngemm,1,\"warm,\nthen cold, hot, and warm\"\n");
  cr_assert_eq(all.rows.count, 1);
}
