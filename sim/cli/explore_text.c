/* An exploration for people: the problem, the best layouts, why the others lose, how to run one. */
#include "model/base/concat.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/cli/explore.h"
#include "sim/cli/print.h"
#include "sim/cli/sim.h"
#include "sim/study/plot/axis.h"
#include "sim/study/plot/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { FLAG_LINE = 96, LONGEST_CELL = 11 };

static const char *value_of(tr_arena *arena, const tr_row *row, tr_field_id field) {
  bool is_split =
      field == TR_LAYER_SPLIT && tr_has(row, field) && strlen(tr_text(row, field)) > LONGEST_CELL;
  return is_split ? "uneven" : tr_format_value(arena, field, row->values[field]);
}

static const char *bytes_of(tr_arena *arena, const tr_row *row, tr_field_id field) {
  return tr_amount(arena, (double)tr_integer(row, field), "bytes", 3);
}

static void print_problem(tr_arena *arena, const tr_layout_problem *problem,
                          const tr_exploration *found) {
  const tr_row *row = &found->best.items[0].row;
  tr_string text = {arena};
  tr_concat(
      &text, "%s (%.3g billion parameters) on %d x %s, %s of %d tokens a step",
      tr_has(row, TR_MODEL) ? tr_text(row, TR_MODEL) : "A transformer",
      (double)tr_integer(row, TR_PARAMETERS) / 1e9, tr_int(row, TR_RANKS), tr_text(row, TR_MACHINE),
      tr_count_words(arena, tr_integer(row, TR_GLOBAL_BATCH), "sequence"), tr_int(row, TR_SEQ));
  for (int i = 0; i < problem->setting_count; i++)
    tr_concat(&text, ", %s=%s", problem->settings[i].path, problem->settings[i].value);
  tr_print_wrapped(tr_string_text(&text), 0);
  printf("%s", tr_count_words(arena, found->layouts, "candidate layout"));
  if (problem->framework)
    printf(" that %s can run", tr_framework_title(problem->framework));
  printf(": ");
  if (found->estimated < found->layouts)
    printf("%" PRId64 " ruled out, ", found->layouts - found->estimated);
  printf("%" PRId64 " estimated, %" PRId64 " simulated\n\n", found->estimated, found->simulated);
  if (!tr_flag(row, TR_FITS))
    printf("No layout fits the memory. These come closest:\n\n");
}

static bool differs(tr_arena *arena, const tr_exploration *found, tr_field_id field) {
  for (int64_t i = 1; i < found->best.count; i++)
    if (strcmp(value_of(arena, &found->best.items[i].row, field),
               value_of(arena, &found->best.items[0].row, field)) != 0)
      return true;
  return false;
}

static bool is_rank_axis(tr_field_id field) {
  return tr_fields[field].roles & TR_ROLE_RANK_AXIS;
}

/* Every table has the axes of the mesh that are in use, and the choices in which its rows differ.
 */
static bool has_column(tr_arena *arena, const tr_exploration *found, tr_field_id field) {
  bool is_usual = field == TR_TP || field == TR_PP || field == TR_DP;
  return is_usual || differs(arena, found, field) ||
         (is_rank_axis(field) && tr_int(&found->best.items[0].row, field) > 1);
}

static const char *short_heading(tr_field_id field) {
  return field == TR_SEQUENCE_PARALLEL   ? "seq. par."
         : field == TR_PIPELINE_SCHEDULE ? "schedule"
                                         : NULL;
}

static void add_cell(tr_arena *arena, tr_node *line, const tr_row *row, tr_field_id field,
                     const char *heading) {
  tr_node *cell = tr_add_field(arena, line, row, field);
  (cell ? cell : tr_add_node(arena, line, NULL, TR_NODE_NULL))->key =
      heading ? heading : tr_fields[field].name;
  if (cell && cell->kind == TR_NODE_TEXT)
    cell->text = value_of(arena, row, field);
}

static void add_line(tr_arena *arena, const tr_exploration *found, int64_t index, tr_node *table) {
  const tr_finalist *own = &found->best.items[index];
  tr_node *line = tr_add_node(arena, table, NULL, TR_NODE_MAP);
  tr_add_integer(arena, line, "#", index + 1);
  TR_EACH_FIELD (axis, TR_ROLE_RANK_AXIS)
    if (has_column(arena, found, axis))
      add_cell(arena, line, &own->row, axis, NULL);
  for (int i = 0; i < TR_LAYOUT_AXES; i++)
    if (!is_rank_axis(tr_layout_axis(i)) && has_column(arena, found, tr_layout_axis(i)))
      add_cell(arena, line, &own->row, tr_layout_axis(i), short_heading(tr_layout_axis(i)));
  add_cell(arena, line, &own->row, TR_TIME_US, "step_us");
  add_cell(arena, line, &own->row, TR_MFU, NULL);
  add_cell(arena, line, &own->row, TR_PEAK_MEMORY_BYTES, "memory_bytes");
  if (!own->candidate.fits)
    tr_add_integer(arena, line, "excess_bytes", -tr_integer(&own->row, TR_HEADROOM_BYTES));
  if (own->candidate.fits && tr_is(&own->row, TR_FIDELITY, "estimate"))
    tr_add_text(arena, line, "reason", "(estimated)");
}

static void print_layouts(tr_arena *arena, const tr_exploration *found) {
  const tr_row *first = &found->best.items[0].row;
  tr_node *table = tr_node_new(arena, TR_NODE_LIST);
  tr_string shared = {arena};
  for (int64_t i = 0; i < found->best.count; i++)
    add_line(arena, found, i, table);
  tr_print_table(arena, table);
  for (int i = 0; i < TR_LAYOUT_AXES; i++) {
    tr_field_id field = tr_layout_axis(i);
    if (tr_has(first, field) && !is_rank_axis(field) && !differs(arena, found, field) &&
        tr_has_effect(first, i))
      tr_concat(&shared, " %s=%s", tr_fields[field].name, value_of(arena, first, field));
  }
  if (shared.length)
    tr_print_wrapped(
        tr_format(arena, "  %swith%s", found->best.count > 1 ? "all " : "", shared.bytes), 2);
}

static void print_run(tr_arena *arena, const tr_row *row) {
  tr_string parts = {arena};
  if (tr_has(row, TR_DAYS))
    tr_concat(&parts, "days: %s; chip hours: %s", tr_interval_words(arena, row, TR_DAYS),
              tr_interval_words(arena, row, TR_CHIP_HOURS));
  if (tr_has(row, TR_COST))
    tr_concat(&parts, "; cost: %s", tr_interval_words(arena, row, TR_COST));
  if (tr_has(row, TR_MTBF))
    tr_concat(&parts, "%sgoodput: %.1f%%, with a checkpoint every %s", parts.length ? "; " : "",
              100 * tr_real(row, TR_GOODPUT),
              tr_interval_words(arena, row, TR_CHECKPOINT_INTERVAL));
  if (!parts.length)
    return;
  printf("     ");
  tr_print_wrapped(parts.bytes, 5);
}

static void print_verdicts(tr_arena *arena, const tr_exploration *found) {
  const tr_row *winner = &found->best.items[0].row;
  printf("\n  1  %s: %s, with %s of memory to spare\n",
         found->won_a_tie ? "wins a tie" : "is the fastest",
         tr_amount(arena, tr_real(winner, TR_TOKENS_PER_S), "tokens/s", 3),
         bytes_of(arena, winner, TR_HEADROOM_BYTES));
  print_run(arena, winner);
  bool has_ties = false;
  for (int64_t i = 1; i < found->best.count; i++) {
    const tr_finalist *loser = &found->best.items[i];
    has_ties |= loser->ties;
    printf("%3" PRId64 "  ", i + 1);
    tr_print_wrapped(tr_format(arena, "%s %+.1f%%: %s", loser->ties ? "ties," : "loses,",
                               loser->behind_pct, loser->reason),
                     5);
  }
  if (has_ties)
    printf("  A tie is within %.1f%%, %s; only a measurement can decide it.\n", found->tie_pct,
           found->tie_is_measured ? "the model's error between two layouts"
                                  : "the model's error at best");
}

/* Up to the next flag that is not in quotes, or the end of the line. */
static size_t length_of_flag(const char *text) {
  size_t length = 0;
  for (bool quoted = false; text[length] && text[length] != '\n'; length++) {
    if (length && !quoted && *text != '#' && !strncmp(text + length, " --", 3))
      break;
    quoted ^= text[length] == '\'';
  }
  return length;
}

/* Long lines are broken between flags, as a shell takes it. None is indented: it may be Python. */
static void print_command(const char *command) {
  for (size_t column = 0; *command;) {
    size_t length = length_of_flag(command);
    if (column && column + length > FLAG_LINE) {
      printf(" \\\n ");
      column = 1;
    }
    column += (size_t)printf("%.*s", (int)length, command);
    command += length;
    if (!*command || *command == '\n') {
      putchar('\n');
      column = 0;
      command += *command != 0;
    }
  }
}

static void print_objections(tr_arena *arena, const tr_layout_problem *problem,
                             const tr_row *winner) {
  for (int64_t i = 0; i < problem->runners.count; i++) {
    const tr_framework *runner = problem->runners.items[i];
    tr_print_wrapped(tr_format(arena, "%s%s cannot run layout 1: %s.", i ? "" : "\n",
                               tr_framework_title(runner),
                               tr_objection(runner, problem->question.machine, winner)),
                     2);
  }
}

static bool print_launch(tr_arena *arena, const tr_layout_problem *problem,
                         const tr_exploration *found, tr_error *error) {
  if (!tr_is_runnable(problem, &found->best.items[0].row))
    print_objections(arena, problem, &found->best.items[0].row);
  const tr_row *row = found->runnable < 0 ? NULL : &found->best.items[found->runnable].row;
  const tr_framework *runner = row ? tr_first_runner(problem, row) : NULL;
  tr_launch_line launch;
  if (!runner)
    return true;
  if (!tr_write_launch(arena, runner, &problem->question, row, &launch, error))
    return false;
  printf("\nLayout %" PRId64 " in %s", found->runnable + 1, tr_framework_title(runner));
  if (runner != problem->question.framework)
    printf(" (--framework %s searches with its own costs and limits)", runner->name);
  printf(":\n");
  print_command(launch.command);
  return true;
}

static void print_advice(tr_arena *arena, const tr_exploration *found) {
  tr_string kinds = {arena};
  TR_EACH_FIELD (kind, TR_ROLE_MEMORY_KIND)
    tr_concat_item(&kinds,
                   tr_format(arena, "%s of %s", bytes_of(arena, &found->best.items[0].row, kind),
                             tr_fields[kind].help));
  tr_print_wrapped(tr_format(arena, "\nLayout 1 needs %s.", kinds.bytes), 0);
  printf("\nAny one of these would make a layout fit:\n");
  for (int64_t i = 0; i < found->advice.count; i++)
    printf("  - %s\n", found->advice.items[i]);
}

static void print_notes(tr_arena *arena, const tr_exploration *found) {
  const tr_row *winner = &found->best.items[0].row;
  const char *evidence = tr_describe_evidence(arena, winner);
  if (evidence && tr_flag(winner, TR_FITS))
    tr_print_wrapped(
        tr_format(arena, "\nEvidence on %s: %s", tr_text(winner, TR_MACHINE), evidence), 2);
  for (int64_t i = 0; i < found->notes.count; i++)
    tr_print_wrapped(tr_format(arena, "note: %s", found->notes.items[i]), 6);
}

bool tr_print_exploration(tr_arena *arena, const tr_layout_problem *problem,
                          const tr_exploration *found, tr_error *error) {
  print_problem(arena, problem, found);
  print_layouts(arena, found);
  if (found->best.items[0].candidate.fits) {
    print_verdicts(arena, found);
    if (!print_launch(arena, problem, found, error))
      return false;
  } else {
    print_advice(arena, found);
  }
  print_notes(arena, found);
  return true;
}
