/* A diagnosis for the terminal. */
#include "model/base/text.h"
#include "sim/cli/diagnose.h"
#include "sim/cli/print.h"

#include <stdio.h>

enum { MOST_ROWS = 8, INDENT = 11 };

static const char *cell(tr_arena *arena, const tr_node *row, const char *key) {
  return tr_describe(arena, tr_node_get(row, key));
}

/* Flags are too long for a table. */
static void print_changes(tr_arena *arena, const tr_node *rows) {
  for (int64_t i = 0; i < rows->children.count; i++) {
    const tr_node *row = rows->children.items[i];
    printf("  %+6.1f%%  ", tr_node_get(row, "gain_pct")->real);
    tr_print_wrapped(tr_format(arena, "%s: %s a step, in %s", cell(arena, row, "change"),
                               cell(arena, row, "predicted_us"),
                               cell(arena, row, "peak_memory_bytes")),
                     INDENT);
    printf("%*s", INDENT, "");
    tr_print_wrapped(cell(arena, row, "flags"), INDENT);
  }
}

void tr_print_diagnosis(tr_arena *arena, const tr_diagnosis *found) {
  for (int64_t i = 0; i < found->findings.count; i++)
    tr_print_wrapped(found->findings.items[i], 0);
  for (tr_diagnosis_part part = 0; part < TR_TABLES; part++) {
    tr_titled_table table = tr_diagnosis_table(arena, found, part, MOST_ROWS);
    if (!table.rows->children.count)
      continue;
    printf("\n%s\n", table.title);
    if (part <= TR_BEST_LAYOUT)
      print_changes(arena, table.rows);
    else
      tr_print_table(arena, table.rows);
  }
  if (found->measurements.count)
    printf("\n%s\n", tr_measurements_title);
  for (int64_t i = 0; i < found->measurements.count; i++) {
    printf("  - ");
    tr_print_wrapped(found->measurements.items[i], 4);
  }
}
