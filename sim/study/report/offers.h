/* The steps of a database as ways to run one job: the best row of each hardware and rank count. */
#pragma once

#include "sim/study/cases/verdict.h"
#include "sim/study/plot/survey.h"

typedef struct {
  tr_rows rows;         /* those that fit, in the order of `offers` */
  tr_offer *offers;     /* NULL for an op other than step */
  tr_variable hardware; /* for each row of the table: its machine and settings, as one name */
  tr_variables pinned;  /* fields that make another job, and are held as in the survey's focus */
} tr_offers;

tr_offers tr_find_offers(const tr_survey *survey);
