/* The parts of a report. Each adds nothing where the rows have nothing of its kind to show.
 * A survey must have rows. */
#pragma once

#include "sim/study/report/offers.h"
#include "sim/study/report/page.h"

/* The rows of one op. */
typedef struct {
  const char *op;
  tr_rows rows;
  tr_survey survey; /* which may have no rows here */
  tr_offers offers;
} tr_op_rows;

/* ---- opening.c */
const char *tr_report_question(const tr_table *table, const tr_op_rows *per_op, int64_t count);
void tr_report_answer(tr_page *page, const tr_op_rows *subject);

/* ---- evidence.c, budget.c */
bool tr_report_unfinished_sweeps(tr_page *page, const tr_results *results, tr_error *error);
void tr_report_evidence(tr_page *page, const tr_op_rows *per_op, int64_t count);
void tr_report_budget(tr_page *page, const tr_op_rows *subject);

/* ---- tables.c */
void tr_report_fields(tr_page *page, const tr_table *table, tr_rows rows);
void tr_report_best_rows(tr_page *page, const tr_survey *survey);
void tr_report_infeasible(tr_page *page, const tr_table *table, tr_rows rows);

/* These rows of one problem, numbered from 1. */
void tr_report_numbered_rows(tr_page *page, const tr_survey *survey, tr_rows rows);

/* ---- pareto.c, breakdown.c */
void tr_report_pareto_front(tr_page *page, const tr_survey *survey);
void tr_report_breakdowns(tr_page *page, const tr_survey *survey);

/* ---- cross_sections.c */
void tr_report_heat_map(tr_page *page, const tr_survey *survey);
void tr_report_scaling(tr_page *page, const tr_survey *survey);

/* The field of names, among these, that best colours a picture of the rows; or NULL. */
const tr_variable *tr_colouring(const tr_survey *survey, tr_rows rows, tr_variables candidates);

/* ---- sources.c: the sweep files, the machines and the program's version. */
bool tr_report_sources(tr_page *page, const tr_results *results, tr_error *error);
