#include "sim/study/catalog.h"
#include "sim/study/store/results.h"
#include "sim/study/store/store.h"
#include "tests/sweep/database.h"

#include <inttypes.h>

static tr_error error;

static tr_question gemm(int64_t m, const tr_setting *setting) {
  tr_question question = {0};
  tr_set_text(&question.row, TR_OP, "gemm");
  tr_set_text(&question.row, TR_MACHINE, "ideal");
  tr_set_integer(&question.row, TR_M, m);
  tr_set_integer(&question.row, TR_N, 64);
  tr_set_integer(&question.row, TR_K, 64);
  cr_assert(
      tr_catalog_attach(tr_catalog_new(test_arena()), &question, setting, setting != NULL, &error),
      "%s", error.message);
  return question;
}

/* Stores a made-up answer of 7 us once for each measured time, or once if there is none. */
static void store(tr_question question, const tr_setting *setting, const double *times, int count) {
  tr_store *file = tr_store_open(test_arena(), scratch_path("a.db"), &error);
  cr_assert(file, "%s", error.message);
  tr_row answer = question.row, measured = {0};
  tr_set_real(&answer, TR_TIME_US, 7);
  for (int i = 0; i < count || !i; i++) {
    tr_set_real(&measured, TR_TIME_US, count ? times[i] : 0);
    tr_record record = {&question, setting, setting != NULL,
                        &answer,   NULL,    count ? &measured : NULL};
    cr_assert(tr_store_add(file, &record, &error), "%s", error.message);
  }
  cr_assert(tr_store_commit(file, &error));
  tr_store_close(file);
}

Test(store, a_default_and_its_spelling_out_are_one_question) {
  tr_question question = gemm(8, NULL);
  store(question, NULL, NULL, 0);
  tr_set_text(&question.row, TR_DTYPE, "bf16");
  store(question, NULL, NULL, 0);
  assert_query("a.db", "SELECT m, time_us, status, measured_us FROM results", "8|7.0|ok|");
  tr_set_text(&question.row, TR_DTYPE, "fp16");
  store(question, NULL, NULL, 0);
  assert_query("a.db", "SELECT count(*) FROM results", "2");
}

Test(store, keeps_every_measurement_once) {
  const double times[] = {5, 6, 5};
  for (int again = 0; again < 2; again++)
    store(gemm(8, NULL), NULL, times, 3);
  assert_query("a.db", "SELECT time_us, measured_us FROM results ORDER BY 2",
               "7.0|5.0;7.0|5.0;7.0|6.0");
}

Test(store, keys_tell_fields_values_and_inputs_apart) {
  tr_row row = gemm(8, NULL).row, swapped = row, answered = row, digested = row;
  tr_set_integer(&swapped, TR_M, 64);
  tr_set_integer(&swapped, TR_N, 8);
  tr_set_real(&answered, TR_TIME_US, 1);
  tr_set_text(&answered, TR_MACHINE, "elsewhere/ideal.yaml");
  tr_set_text(&digested, TR_INPUT_DIGEST, "1");
  int64_t hash = tr_key_of(&(tr_key_cache){0}, &row, 1).hash;
  cr_assert_eq(tr_key_of(&(tr_key_cache){0}, &answered, 1).hash, hash);
  cr_assert_neq(tr_key_of(&(tr_key_cache){0}, &swapped, 1).hash, hash);
  cr_assert_neq(tr_key_of(&(tr_key_cache){0}, &digested, 1).hash, hash);
  cr_assert_neq(tr_key_of(&(tr_key_cache){0}, &row, 2).hash, hash);
}

/* Existing files hold these numbers. If they must change, so must TR_DATABASE_FORMAT. */
Test(store, keys_stay_as_they_are) {
  tr_row row = gemm(8, NULL).row;
  tr_row_key key = tr_key_of(&(tr_key_cache){0}, &row, 1);
  cr_assert_str_eq(tr_format(test_arena(), "%" PRId64 " %" PRId64, key.family, key.hash),
                   "1148914440 -842251280989178498");
}

Test(store, adds_the_columns_that_a_file_lacks_and_keeps_those_of_a_later_program) {
  store(gemm(8, NULL), NULL, NULL, 0);
  query("a.db", "DROP VIEW results; ALTER TABLE answers DROP COLUMN mfu;"
                "ALTER TABLE answers ADD COLUMN joules REAL; UPDATE answers SET joules = 3");
  store(gemm(8, NULL), NULL, NULL, 0);
  store(gemm(9, NULL), NULL, NULL, 0);
  assert_query("a.db", "SELECT m, mfu, joules FROM results", "8||3.0;9||");
}

Test(store, refuses_other_files_untouched) {
  store(gemm(8, NULL), NULL, NULL, 0);
  query("a.db", "PRAGMA user_version = 2");
  query("theirs.db", "CREATE TABLE notes (text)");
  scratch_file("byte.db", "x");
  scratch_file("text.db", tr_format(test_arena(), "%2000s", "notes"));
  cr_assert_eq(shell("cksum *.db > before"), 0);
  const char *const names[] = {"a.db", "theirs.db", "byte.db", "text.db"};
  for (int i = 0; i < 4; i++) {
    cr_assert_null(tr_store_open(test_arena(), scratch_path(names[i]), &error));
    cr_assert_eq(error.status, TR_BAD_INPUT);
    assert_holds(error.message, i ? "not a tilerank database" : "newer");
  }
  cr_assert_eq(shell("cksum *.db* | cmp - before"), 0);
}

Test(store, a_setting_is_a_column_with_a_unit) {
  tr_setting bits = {"fabric.0.bandwidth", "800 Gb/s"}, bytes = {"Fabric.0.Bandwidth", "100 GB/s"};
  store(gemm(8, NULL), NULL, NULL, 0);
  store(gemm(8, &bits), &bits, NULL, 0);
  store(gemm(8, &bytes), &bytes, NULL, 0);
  assert_query("a.db", "SELECT \"fabric.0.bandwidth\", machine_revision FROM results",
               "|1;100.0|1");
  tr_results results;
  cr_assert(tr_results_open(test_arena(), scratch_path("a.db"), &results, &error));
  const tr_column *column = tr_results_column(&results, "fabric.0.bandwidth", &error);
  cr_assert_eq(column->role, TR_COLUMN_SETTING);
  cr_assert_str_eq(column->unit, "GB/s");
  tr_value value;
  cr_assert(tr_column_parse(test_arena(), column, "0.1 TB/s", &value, &error));
  cr_assert_eq(value.real, 100);
  cr_assert_not(tr_column_parse(test_arena(), column, "1 us", &value, &error));
  cr_assert_eq(tr_results_column(&results, "Global-Batch", &error)->role, TR_COLUMN_QUESTION);
  cr_assert_eq(tr_results_column(&results, "measured_us", &error)->role, TR_COLUMN_ANSWER);
  cr_assert_null(tr_results_column(&results, "time_ms", &error));
  assert_holds(error.message, "time_us");
  tr_results_close(&results);
}
