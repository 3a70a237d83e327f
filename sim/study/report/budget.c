/* Days and cost against ranks, for each hardware. */
#include "sim/study/report/sections.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/plot/chart.h"
#include "sim/study/plot/words.h"

enum { MOST_HARDWARE = 12, MOST_OFFERS = 256 };

static void draw(tr_page *page, const tr_table *table, const tr_offers *offers, tr_field_id field,
                 const char *title) {
  const tr_variable *ranks = tr_table_field(table, TR_RANKS), *y = tr_table_field(table, field);
  tr_rows rows = tr_rows_with(table->arena, offers->rows, y);
  if (!tr_varies(rows, ranks) || offers->hardware.names.count > MOST_HARDWARE)
    return;
  tr_chart chart = {table, rows, ranks, y, .by = &offers->hardware, .is_small = true};
  tr_show_intervals(&chart);
  tr_figure figure = tr_chart_figure(&chart);
  figure.title = title;
  figure.subtitle = figure.legend_title = NULL;
  tr_page_figure(page, &figure);
}

static const char *cell(const tr_table *table, const tr_row *answer, int64_t row,
                        tr_field_id field) {
  tr_field_id low, high;
  if (!tr_has(answer, field))
    return "–";
  return tr_interval_fields((int)field, &low, &high)
             ? tr_interval_words(table->arena, answer, field)
             : tr_value_words(table->arena, tr_table_field(table, field), row);
}

static void add_table(tr_page *page, const tr_table *table, const tr_offers *offers) {
  static const struct {
    tr_field_id field;
    const char *heading;
  } columns[] = {{TR_RANKS, "ranks"},     {TR_DAYS, "days"},
                 {TR_COST, "cost"},       {TR_CHIP_HOURS, "chip hours"},
                 {TR_TIME_US, "step"},    {TR_MFU, "MFU"},
                 {TR_GOODPUT, "goodput"}, {TR_CHECKPOINT_INTERVAL, "checkpoint every"}};
  tr_verdict verdict = tr_weigh_offers(table->arena, offers->offers, offers->rows.count);
  bool shown[TR_COUNT(columns)];
  tr_page_begin_table(page);
  tr_page_heading(page, "machine", false);
  for (int c = 0; c < TR_COUNT(columns); c++) {
    tr_field_id needed = columns[c].field == TR_GOODPUT ? TR_MTBF : columns[c].field;
    if ((shown[c] = tr_rows_with(table->arena, offers->rows, tr_table_field(table, needed)).count))
      tr_page_heading(page, columns[c].heading, true);
  }
  tr_page_heading(page, "", false);
  for (int64_t i = 0; i < offers->rows.count; i++) {
    const tr_offer *offer = &offers->offers[i];
    bool fastest = offer == verdict.fastest, cheapest = offer == verdict.cheapest;
    tr_page_row(page, fastest || cheapest ? "best" : "");
    tr_page_cell(page, offer->hardware, false);
    for (int c = 0; c < TR_COUNT(columns); c++)
      if (shown[c])
        tr_page_cell(page, cell(table, offer->row, offers->rows.items[i], columns[c].field), true);
    tr_page_cell(page,
                 fastest && cheapest ? "fastest, cheapest"
                 : fastest           ? "fastest"
                 : cheapest          ? "cheapest"
                                     : "",
                 false);
  }
  tr_page_end_table(page);
}

void tr_report_budget(tr_page *page, const tr_op_rows *subject) {
  const tr_table *table = subject->survey.table;
  const tr_offers *offers = &subject->offers;
  if (!offers->rows.count || offers->rows.count > MOST_OFFERS)
    return;
  const tr_row *first = offers->offers[0].row;
  if (!tr_has(first, TR_DAYS) && offers->rows.count == 1)
    return;
  tr_page_element(page, "h2",
                  tr_has(first, TR_COST)   ? "Days and cost"
                  : tr_has(first, TR_DAYS) ? "Days"
                                           : "Machines and ranks");
  bool has_ranges = tr_rows_with(table->arena, offers->rows, subject->survey.low).count;
  tr_page_element(page, "p",
                  tr_format(table->arena, "Each is for the best layout that fits.%s%s",
                            has_ranges ? " A range is a 90% interval." : "",
                            tr_has(first, TR_DAYS)
                                ? ""
                                : " With train_tokens and price, this would give days and cost."));
  tr_concat(&page->html, "<div class=\"pair\">\n");
  draw(page, table, offers, TR_DAYS, "Days against ranks");
  draw(page, table, offers, TR_COST, "Cost against ranks");
  tr_concat(&page->html, "</div>\n");
  add_table(page, table, offers);
}
