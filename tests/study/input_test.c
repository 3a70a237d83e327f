#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/input/input.h"
#include "tests/support/support.h"

#include <inttypes.h>

#define BANNER "%%MatrixMarket matrix coordinate "

/* "ROWSxCOLS row,col=value ...", or the error. */
static const char *spelt(const tr_entries *entries, const tr_error *error) {
  if (!entries)
    return tr_format(test_arena(), "%s", error->message);
  const char *text = tr_format(test_arena(), "%" PRId64 "x%" PRId64, entries->rows, entries->cols);
  for (int64_t i = 0; i < entries->list.count; i++) {
    tr_entry entry = entries->list.items[i];
    text = tr_format(test_arena(), "%s %" PRId64 ",%" PRId64 "=%" PRId64, text, entry.row,
                     entry.col, entry.value);
  }
  return text;
}

static const char *traffic(const char *text) {
  tr_error error;
  return spelt(tr_read_traffic(test_arena(), scratch_file("t.csv", text), &error), &error);
}

static const char *pattern(const char *text) {
  tr_error error;
  return spelt(tr_read_pattern(test_arena(), scratch_file("p.mtx", text), &error), &error);
}

Test(input, traffic_is_sorted_and_summed) {
  cr_assert_str_eq(traffic("src,dst,bytes\n2,0,1KiB\n0,1,5\n2,0,6\n3,0,0\n1,1,2 kB\n"),
                   "4x4 0,1=5 1,1=2000 2,0=1030");
}

Test(input, traffic_from_a_spreadsheet) {
  cr_assert_str_eq(
      traffic("\xEF\xBB\xBFRun 3\r\n\r\nBytes;DST;Src;note\r\n1,5 kB;0;1;x\r\n;;;\r\n"),
      "2x2 1,0=1500");
  cr_assert_str_eq(traffic("src,dst,bytes\n0,1,\"100,500\"\n"), "2x2 0,1=100500");
}

Test(input, traffic_faults_name_their_line) {
  const char *cases[][2] = {
      {"src,dst,bytes\n0,1,5\n-1,0,5\n", "t.csv:3: src"},
      {"src,dst,bytes\n0,1,128M\n", "t.csv:2: bytes"},
      {"src,dst,bytes\n0,,5\n", "t.csv:2: dst: the cell is blank"},
      {"src,dst,size\n0,1,5\n", "no column 'bytes'"},
      {"src,dst,bytes\n", "no rows"},
      {"src,dst,bytes\n0,1,1PiB\n1,0,1\n", "limit"},
  };
  for (int i = 0; i < TR_COUNT(cases); i++)
    assert_holds(traffic(cases[i][0]), cases[i][1]);
}

Test(input, patterns_of_every_kind) {
  const char *cases[][2] = {
      {BANNER "pattern general\n% note\n\n2 3 3\n2 1\n1 3\n2 1", "2x3 0,2=1 1,0=1"},
      {BANNER "REAL Symmetric\r\n3 3 2\r\n 1\t1 0.0\r\n3 2 -1e-3\r\n", "3x3 0,0=1 1,2=1 2,1=1"},
      {BANNER "integer skew-symmetric\n2 2 1\n2 1 7\n", "2x2 0,1=1 1,0=1"},
      {BANNER "pattern general\n4 4 0\n", "4x4"},
  };
  for (int i = 0; i < TR_COUNT(cases); i++)
    cr_assert_str_eq(pattern(cases[i][0]), cases[i][1]);
}

Test(input, pattern_faults_name_their_line) {
  const char *cases[][2] = {
      {"", "p.mtx:1: a Matrix Market file begins"},
      {"%%MatrixMarket matrix array real general\n1 1\n1\n", "coordinate"},
      {BANNER "complex general\n", "unknown field 'complex'"},
      {BANNER "pattern general\n", "ROWS COLS ENTRIES"},
      {BANNER "pattern symmetric\n2 3 0\n", "square"},
      {BANNER "pattern general\r\n2 2 1\r\n0 1\r\n", "p.mtx:3: row"},
      {BANNER "pattern general\n2 2 1\n\n1 3\n", "p.mtx:4: column"},
      {BANNER "real general\n2 2 1\n1 1\n", "ROW COL VALUE"},
      {BANNER "real general\n2 2 1\n1 1 x\n", "value"},
      {BANNER "pattern general\n2 2 2\n1 1\n", "ends after 1 of its 2"},
      {BANNER "pattern general\n2 2 1\n1 1\n2 2\n", "p.mtx:4: more entries"},
      {BANNER "pattern general\n2 2 99999999999\n", "entries"},
  };
  for (int i = 0; i < TR_COUNT(cases); i++)
    assert_holds(pattern(cases[i][0]), cases[i][1]);
}

Test(input, a_model_is_a_file_or_its_folder) {
  tr_error error;
  const char *path = scratch_file("config.json", "{\"hidden_size\": 64}");
  cr_assert_eq(number_at(tr_read_model(test_arena(), path, &error), "hidden_size"), 64);
  cr_assert_eq(number_at(tr_read_model(test_arena(), scratch_path(""), &error), "hidden_size"), 64);
  cr_assert_null(tr_read_model(test_arena(), scratch_file("list.json", "[]"), &error));
  assert_holds(error.message, "list.json: expected a JSON object");
  cr_assert_null(tr_read_model(test_arena(), "missing.json", &error));
  assert_holds(error.message, "missing.json");
}

Test(input, an_smtx_pattern_is_compressed_rows) {
  const char *want = "3x4 0,1=1 0,3=1 2,0=1";
  cr_assert_str_eq(pattern("3, 4, 3\n0 2 2 3 \n3 1 0 \n"), want);
  cr_assert_str_eq(pattern("3,4,3\r\n0 2 2 3\r\n1 3 0"), want);
  assert_holds(pattern("3, 4, 3\n0 2 1 3\n1 3 0\n"), ":2: row offset: '1' is too small");
  assert_holds(pattern("3, 4, 3\n0 2 2 3\n1 4 0\n"), ":3: column: '4' is too large");
  assert_holds(pattern("3, 4, 3\n0 2 2 3\n1 3\n"), "ends before its last column");
  assert_holds(pattern("3, 4, 3\n0 2 2 3\n1 3 0 2\n"), "more entries than the 3");
}

Test(input, a_pipeline_file_may_open_with_remarks) {
  tr_error error;
  const tr_pipeline_order *plain =
      tr_parse_pipeline(test_arena(), "a", "0F0,0B0\n1F0,1B0\n", &error);
  const tr_pipeline_order *saved =
      tr_parse_pipeline(test_arena(), "b", "sep=;\n# ours, of today\n0F0;0B0\n1F0;1B0\n", &error);
  cr_assert(plain && saved, "%s", error.message);
  cr_assert_eq(plain->digest, saved->digest);
  cr_assert_not(tr_parse_pipeline(test_arena(), "c", "# ours\n0F0,0X0\n", &error));
  assert_holds(error.message, "c:2:");
}
