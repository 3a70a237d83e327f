#include "sim/study/measure/csv.h"

#include "model/base/integer.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "tests/support/support.h"

#include <stdlib.h>

static const char *const known[] = {"m", "n", "k", "time_us", NULL};

static tr_csv table_of(const char *text) {
  tr_csv table;
  tr_error error;
  cr_assert(tr_read_csv(test_arena(), scratch_file("t.csv", text), known, &table, &error), "%s",
            error.message);
  return table;
}

static const char *refusal_of(const char *text) {
  tr_csv table;
  tr_error error;
  cr_assert_not(tr_read_csv(test_arena(), scratch_file("t.csv", text), known, &table, &error));
  return tr_format(test_arena(), "%s", error.message);
}

static const char *number_in(const tr_csv *table, int row, const char *column, tr_error *error) {
  const char *cell = table->rows.items[row].cells[tr_csv_column(table, column)];
  return tr_csv_number(test_arena(), table, cell, strcmp(column, "m") == 0, error);
}

Test(csv, files_as_spreadsheets_save_them_agree) {
  static const char *const files[] = {
      "m,time_us\n4096,1190.5\n8,2.125\n",
      "\xef\xbb\xbfm,time_us\r\n4096,1190.5\r\n8,2.125",
      "# m,time_us\n4096,1190.5\n8,2.125\n",
      "#,m,time_us\n#1,4096,1190.5\n#2,8,2.125\n",
      "# m,n,k,time_us\nThe \"best\" runs\nm,time_us\n4096,1190.5\n8,2.125\n",
      "```\n| m | time_us |\n|---|--:|\n| 4096 | 1190.5 |\n| 8 | 2.125 |\n```\n",
      "m,time_us\n4096,1190.5\n\xef\xbb\xbfm,time_us\n8,2.125\n",
      "m,\"time\n(us)\"\n4096,1190.5\n8,2.125\n",
      "m,time_us\r4096,1190.5\r8,2.125\r",
      "M\tTime (µs)\n4,096\t1,190.5\n8\t2.125\n",
      "sep=;\nm;time_us\n4.096;1.190,5\n8;2,125\n",
      "m;time_us\n4\u00a0096;1 190,5\n8;2,125\n",
      "\"m\",\"time_us\"\n\"4096\",\"1190,5\"\n\"8\",\"2,125\"\n",
      "Run 3; by size, m\n\n,m , time_us,,\n,4096, 1190.5,,\n,,,,\n# "
      "warm\n,m,time_us\n,8,2.125\n\n",
  };
  for (int i = 0; i < TR_COUNT(files); i++) {
    tr_csv table = table_of(files[i]);
    tr_error error;
    cr_assert_eq(table.rows.count, 2, "file %d", i);
    cr_assert_str_eq(number_in(&table, 0, "m", &error), "4096");
    cr_assert_str_eq(number_in(&table, 0, "time_us", &error), "1190.5");
    cr_assert_str_eq(number_in(&table, 1, "time_us", &error), "2.125");
  }
}

Test(csv, rows_know_their_lines) {
  tr_csv table = table_of("title\r\n\r\nm,time_us,note\r\n1,2,\"two\r\n# lines\"\r\n\r\n3,4\r\n");
  cr_assert_eq(table.header.line, 3);
  cr_assert_eq(table.rows.items[0].line, 4);
  cr_assert_str_eq(table.rows.items[0].cells[2], "two\r\n# lines");
  cr_assert_eq(table.rows.items[1].line, 7);
  cr_assert_str_eq(table.rows.items[1].cells[2], "");
}

Test(csv, an_ambiguous_number_is_never_guessed) {
  tr_error error;
  tr_csv table = table_of("m;time_us\n8;2.125\n");
  cr_assert_null(number_in(&table, 0, "time_us", &error));
  assert_holds(error.message, "'2.125' is ambiguous");
  table = table_of("m;time_us\n8.000;2\n");
  cr_assert_null(number_in(&table, 0, "m", &error));
  table = table_of("m\ttime_us\n8.000\t2\n");
  cr_assert_null(number_in(&table, 0, "m", &error));
  table = table_of("m;time_us;version\n8;2.125;1.5\n");
  cr_assert_null(number_in(&table, 0, "time_us", &error), "a foreign column is no evidence");
}

Test(csv, semicolons_go_with_decimal_commas) {
  tr_error error;
  tr_csv table = table_of("m;time_us\n4.096;2,125\n");
  cr_assert_str_eq(number_in(&table, 0, "m", &error), "4096");
  cr_assert_str_eq(number_in(&table, 0, "time_us", &error), "2.125");
}

Test(csv, a_spreadsheets_error_is_no_comment) {
  tr_csv table = table_of("m,time_us\n#DIV/0!,1\n#N/A,2\n#NAME?,3\n# cold,4\n");
  cr_assert_eq(table.rows.count, 3);
}

Test(csv, malformed_files_name_the_line) {
  assert_holds(refusal_of("1,2\n3,4\n"), "the column m is missing");
  assert_holds(refusal_of(""), "the column m is missing");
  assert_holds(refusal_of("m,time_us\n1,2\n3,4,5\n"), "t.csv:3: the row has 3 cells");
  assert_holds(refusal_of("m,time_us\n1,\"2\n3,4\n"), "t.csv:2: a stray or unclosed quote");
  assert_holds(refusal_of("m,n,time_us\n1,2,3\nm,n,k,time_us\n1,2,3,4\n"),
               "t.csv:3: a second header");
  assert_holds(refusal_of("m,time_us,M\n"), "two columns are named 'm'");
}

static const char *written(const char *const *cells, int count) {
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  tr_write_csv_row(stream, cells, count);
  fclose(stream);
  const char *copy = tr_copy_text(test_arena(), text, size);
  free(text);
  return copy;
}

Test(csv, formulas_are_written_as_text) {
  cr_assert_str_eq(written((const char *[]){"=1+1", "@a", "-2.5", "-x", "a,\"b\"", ""}, 6),
                   "'=1+1,'@a,-2.5,'-x,\"a,\"\"b\"\"\",\n");
}

Test(csv, any_text_survives_the_round_trip) {
  uint64_t seed = 1;
  for (int trial = 0; trial < 50; trial++) {
    char cell[12] = "a";
    for (int i = 1; i < 10; i++)
      cell[i] = "ab,;\"\n\t #|"[tr_random_between(&seed, 0, 9)];
    cell[10] = 'z';
    tr_csv table =
        table_of(tr_format(test_arena(), "m,time_us\n%s", written((const char *[]){cell, "1"}, 2)));
    cr_assert_str_eq(table.rows.items[0].cells[0], cell);
  }
}
