/* How far a report can be trusted: what is missing from its rows, and what was measured. */
#include "sim/study/report/sections.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/plot/words.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_LINES = 12 };

static const char unfinished_sweeps[] =
    "SELECT printf('The sweep %s %s, so rows are missing, and the best may be among them. %s.',"
    " min(sweep_name), iif(min(finished), printf('has only %d of its %d shards here',"
    " count(DISTINCT shard), shards), 'was interrupted, or is still running'), iif(shards > 1,"
    " 'Run and merge the rest', 'The same command goes on where it stopped'))"
    " FROM runs WHERE sweep IS NOT NULL AND sweep_digest NOT IN (SELECT sweep_digest FROM runs"
    " WHERE finished AND sweep IS NOT NULL GROUP BY sweep_digest, shards"
    " HAVING count(DISTINCT shard) = shards) GROUP BY sweep_digest, shards ORDER BY 1";

static void warn(tr_page *page, const char *text) {
  tr_page_element(page, "p class=\"warning\"", text);
}

bool tr_report_unfinished_sweeps(tr_page *page, const tr_results *results, tr_error *error) {
  sqlite3_stmt *query = tr_results_prepare(results, unfinished_sweeps, error);
  if (!query)
    return false;
  while (sqlite3_step(query) == SQLITE_ROW && sqlite3_column_text(query, 0))
    warn(page, (const char *)sqlite3_column_text(query, 0));
  return !sqlite3_finalize(query) || tr_results_fail(results, error);
}

/* "3 of the 6 best rows: what". */
static void warn_of(tr_page *page, int64_t count, tr_rows best, const char *what) {
  tr_arena *arena = page->html.arena;
  if (count)
    warn(page, best.count == 1 ? tr_format(arena, "The best row: %s", what)
               : count == best.count
                   ? tr_format(arena, "All %" PRId64 " best rows: %s", count, what)
                   : tr_format(arena, "%" PRId64 " of the %" PRId64 " best rows: %s", count,
                               best.count, what));
}

static void add_warnings(tr_page *page, const tr_table *table, tr_rows best) {
  const tr_variable *low = tr_table_field(table, TR_LOW_US), *fits = tr_table_field(table, TR_FITS);
  const tr_variable *outside = tr_table_field(table, TR_EXTRAPOLATED);
  const tr_variable *tight = tr_table_field(table, TR_TIGHT);
  int64_t unmeasured = 0, extrapolated = 0, misfits = 0, tight_fits = 0;
  for (const int64_t *row = best.items; row < best.items + best.count; row++) {
    *(isnan(tr_at(low, *row)) ? &unmeasured : &extrapolated) += tr_at(outside, *row) == 1;
    misfits += tr_at(fits, *row) == 0;
    tight_fits += tr_at(tight, *row) == 1;
  }
  warn_of(page, unmeasured, best,
          "nothing of this kind was measured on this hardware, so the error is unknown and there "
          "is no interval.");
  warn_of(page, extrapolated, best,
          "the question lies outside what was measured, so the error may exceed the interval.");
  warn_of(page, misfits, best, "too large for the memory, as is every other choice there.");
  warn_of(page, tight_fits, best, "whether it fits the memory lies within the model's error.");
}

static void add_lines(tr_page *page, const tr_table *table, tr_rows best) {
  tr_arena *arena = table->arena;
  const tr_variable *keys[] = {tr_table_field(table, TR_OP), tr_table_field(table, TR_MACHINE),
                               tr_table_field(table, TR_EVIDENCE)};
  tr_row_groups groups =
      tr_group_rows(arena, tr_rows_with(arena, best, keys[2]), (tr_variables){keys, 3});
  if (!groups.count) {
    tr_page_element(page, "p", "These rows name no measurements, as on an ideal machine.");
    return;
  }
  tr_page_begin_table(page);
  tr_page_heading(page, "for", false);
  tr_page_heading(page, "best rows", true);
  tr_page_heading(page, "measurements behind them", false);
  for (int64_t i = 0; i < tr_min(groups.count, MOST_LINES); i++) {
    int64_t row = groups.items[i].items[0];
    tr_page_row(page, "");
    tr_page_cell(page,
                 tr_format(arena, "%s on %s", tr_value_words(arena, keys[0], row),
                           tr_value_words(arena, keys[1], row)),
                 false);
    tr_page_cell(page, tr_format(arena, "%" PRId64, groups.items[i].count), true);
    tr_page_cell(page, tr_value_words(arena, keys[2], row), false);
  }
  tr_page_end_table(page);
  if (groups.count > MOST_LINES)
    tr_page_element(page, "p", "The rest are in the database's column evidence.");
}

void tr_report_evidence(tr_page *page, const tr_op_rows *per_op, int64_t count) {
  const tr_table *table = per_op->survey.table;
  tr_rows best = {0};
  for (const tr_op_rows *own = per_op; own < per_op + count; own++) {
    tr_rows winners = tr_winners(&own->survey, own->survey.problems);
    for (int64_t i = 0; i < winners.count; i++)
      *TR_PUSH(table->arena, &best) = winners.items[i];
  }
  if (!best.count)
    return;
  tr_page_element(page, "h2", "Evidence");
  add_warnings(page, table, best);
  add_lines(page, table, best);
}
