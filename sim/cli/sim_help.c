/* What `tilerank sim --help` and `tilerank sim OP --help` add to the usage. */
#include "model/base/text.h"
#include "sim/cli/print.h"
#include "sim/cli/sim.h"

#include <stdio.h>
#include <string.h>

enum { TERM_WIDTH = 24 }; /* as in the list of options above it */

static void print_entry(const char *term, const char *meaning) {
  if (strlen(term) > TERM_WIDTH)
    printf("  %s\n  %-*s ", term, TERM_WIDTH, "");
  else
    printf("  %-*s ", TERM_WIDTH, term);
  tr_print_wrapped(meaning, TERM_WIDTH + 3);
}

static const char *placeholder(const tr_field *field) {
  switch (field->type) {
  case TR_TYPE_INTEGER:
    return field->unit ? " SIZE" : " N";
  case TR_TYPE_REAL:
    return field->unit ? " TIME" : " X";
  case TR_TYPE_BOOL:
    return "";
  default:
    return field->is_name ? " NAME" : " TEXT";
  }
}

static const char *meaning_of(tr_arena *arena, const tr_op_field *taken) {
  const tr_field *field = &tr_fields[taken->field];
  const char *text = field->help;
  for (int i = 0; field->choices && field->choices[i]; i++)
    text = tr_format(arena, "%s%s%s", text, i ? ", " : ": ", field->choices[i]);
  if (field->aliases)
    text = tr_format(arena, "%s; also --option %s", text, field->aliases[0]);
  if (taken->required)
    return tr_format(arena, "%s (required)", text);
  return taken->preset ? tr_format(arena, "%s (default %s)", text, taken->preset) : text;
}

void tr_print_field_help(tr_arena *arena, const tr_op_field *fields) {
  for (; fields->field != TR_OP; fields++) {
    const tr_field *field = &tr_fields[fields->field];
    print_entry(tr_format(arena, "%s%s", tr_flag_spelling(arena, field->name), placeholder(field)),
                meaning_of(arena, fields));
  }
}

static void print_ops(void) {
  puts("\nops (`tilerank sim OP --help` gives the fields of one):");
  for (int i = 0; tr_op_at(i); i++)
    print_entry(tr_op_at(i)->name, tr_op_at(i)->summary);
}

bool tr_print_sim_help(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  bool named = arguments->operands.count;
  const tr_op *op = named ? tr_find_op(arguments->operands.items[0], error) : tr_op_at(0);
  if (!op)
    return false;
  if (named) {
    puts("\nevery op:");
    tr_print_field_help(arena, tr_common_fields);
    printf("\n%s: %s\n", op->name, op->summary);
    tr_print_field_help(arena, op->fields);
  } else {
    print_ops();
  }
  printf("\nexample: tilerank sim %s %s\n", op->name, op->example);
  return true;
}
