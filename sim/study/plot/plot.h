/* A picture of a results database. Different questions are never joined or averaged unseen: each
 * field that tells rows apart gets an axis, a series or panels, and a note names those that only
 * change in step with these. */
#pragma once

#include "model/machine/machine_file.h"
#include "sim/study/plot/chart.h"

/* Names are as people type them. */
typedef struct {
  const char *x, *y;
  const char *z, *by; /* each may be NULL */
  const tr_setting *filters;
  int64_t filter_count;
  const char *title; /* NULL to have one made */
  bool best;         /* only the best row that fits at each point, over the choices not shown */
} tr_plot_request;

bool tr_plot_figure(const tr_table *table, const tr_plot_request *request, tr_figure *figure,
                    tr_error *error);

bool tr_plot(tr_arena *arena, const char *database, const tr_plot_request *request,
             const char *path, tr_error *error);
