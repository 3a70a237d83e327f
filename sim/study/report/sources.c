/* What is needed to work a report's rows out again. */
#include "sim/study/report/sections.h"

#include "model/base/text.h"

enum { MOST_LISTINGS = 24 };

/* Each gives a summary and a text. */
static const char sweeps[] =
    "SELECT 'sweep file ' || coalesce(min(sweep_name), '') || ', run by tilerank ' ||"
    " group_concat(DISTINCT version), sweep FROM runs WHERE sweep IS NOT NULL GROUP BY sweep"
    " ORDER BY 1, 2 LIMIT ?1 + 1";
static const char machines[] =
    "SELECT 'machine ' || name || iif(revision > 1, ', revision ' || revision, '') ||"
    " coalesce(', with ' || (SELECT group_concat(path || ' = ' || value || coalesce(' ' || unit, "
    "''),"
    " ', ') FROM settings WHERE machine_id = id), ''), file FROM machines"
    " WHERE id IN (SELECT id FROM machines ORDER BY name, revision, id LIMIT ?1 + 1)"
    " ORDER BY name, revision, 1";

static const char *text_at(sqlite3_stmt *row, int index) {
  const char *text = (const char *)sqlite3_column_text(row, index);
  return text ? text : "";
}

static bool add_listings(tr_page *page, const tr_results *results, const char *sql, bool open,
                         const char *table, tr_error *error) {
  sqlite3_stmt *query = tr_results_prepare(results, sql, error);
  if (!query)
    return false;
  int count = 0;
  sqlite3_bind_int(query, 1, MOST_LISTINGS);
  for (; sqlite3_step(query) == SQLITE_ROW; count++)
    if (count < MOST_LISTINGS)
      tr_page_listing(page, text_at(query, 0), text_at(query, 1), open && !count);
  if (count > MOST_LISTINGS)
    tr_page_element(page, "p",
                    tr_format(page->html.arena, "The rest are in the database's table %s.", table));
  return !sqlite3_finalize(query) || tr_results_fail(results, error);
}

bool tr_report_sources(tr_page *page, const tr_results *results, tr_error *error) {
  tr_page_element(page, "h2 id=\"sources\"", "Reproducing these rows");
  tr_page_paragraph(
      page, "Save a sweep file and run `tilerank sweep FILE --db NEW.db`. Each machine is given "
            "in full, as it was simulated: save it, and name that file as the machine.");
  return add_listings(page, results, sweeps, true, "runs", error) &&
         add_listings(page, results, machines, false, "machines", error);
}
