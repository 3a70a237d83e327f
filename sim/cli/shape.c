/* tilerank shape: the outputs of a collective matmul, from one rank's operands. */
#include "model/layout/shape.h"

#include "model/base/text.h"
#include "sim/cli/group_flags.h"
#include "sim/cli/print.h"
#include "sim/cli/sim.h"

#include <inttypes.h>
#include <stdio.h>

/* Taken as fields, so that they are typed exactly as in `sim`. */
static const tr_op_field fields[] = {
    {TR_X1, .required = true}, {TR_X2, .required = true}, {TR_TRANS_A, "false"},
    {TR_TRANS_B, "false"},     {TR_GATHER_OUT, "false"},  {0},
};

static bool check_fields(tr_arena *arena, const tr_row *row, tr_error *error) {
  tr_row others = *row;
  for (const tr_op_field *taken = fields; taken->field != TR_OP; taken++) {
    if (taken->required && !tr_has(row, taken->field))
      return tr_refuse(error, "--%s is required, as ROWSxCOLS", tr_fields[taken->field].name);
    others.values[taken->field].given = false;
  }
  for (int id = 0; id < TR_FIELD_COUNT; id++)
    if (others.values[id].given)
      return tr_refuse(error, "shape takes no %s; see `tilerank shape --help`",
                       tr_flag_spelling(arena, tr_fields[id].name));
  return true;
}

static bool read_ranks(tr_arena *arena, const tr_arguments *arguments, int *ranks,
                       tr_error *error) {
  *ranks = 0;
  if (!tr_integer_option(arguments, "ranks", -TR_MAX_RANKS, TR_MAX_RANKS, ranks, error))
    return false;
  if (!tr_has_group_flags(arguments))
    return *ranks > 0 || tr_refuse(error, "give --ranks of at least 1, or a group to take the "
                                          "count from, such as --world 16 --group-size 8");
  tr_division division;
  if (!tr_read_group_flags(arena, arguments, &division, error))
    return false;
  int members = division.by_sizes ? division.grid.size : division.grouping.size;
  if (*ranks <= 0)
    *ranks = members;
  else if (*ranks != members)
    tr_print_notice("using --ranks %d, though the group holds %d", *ranks, members);
  return true;
}

static bool read_query(tr_arena *arena, const tr_arguments *arguments, tr_shape_query *query,
                       tr_error *error) {
  const tr_row *row = &arguments->fields;
  int op;
  if (!tr_choose_name("op", tr_shape_op_names, arguments->operands.items[0], &op, error) ||
      !check_fields(arena, row, error))
    return false;
  *query = (tr_shape_query){(tr_shape_op)op, .trans_a = tr_flag(row, TR_TRANS_A),
                            .trans_b = tr_flag(row, TR_TRANS_B),
                            .gather_out = tr_flag(row, TR_GATHER_OUT)};
  return (tr_parse_shape(tr_text(row, TR_X1), &query->x1, error) || tr_error_at(error, "x1")) &&
         (tr_parse_shape(tr_text(row, TR_X2), &query->x2, error) || tr_error_at(error, "x2")) &&
         read_ranks(arena, arguments, &query->ranks, error);
}

static void add_shape(tr_arena *arena, tr_node *map, const char *key, tr_shape shape) {
  tr_node *sizes = tr_add_node(arena, map, key, TR_NODE_LIST);
  for (int axis = 0; axis < shape.axes; axis++)
    tr_add_integer(arena, sizes, NULL, shape.sizes[axis]);
}

static void print_as_json(tr_arena *arena, const tr_shape_query *query,
                          const tr_inferred *inferred) {
  tr_node *answer = tr_node_new(arena, TR_NODE_MAP);
  add_shape(arena, answer, "y", inferred->y);
  if (query->op == TR_SHAPE_AG_MATMUL)
    add_shape(arena, answer, "gather_out", inferred->gather_out);
  tr_add_integer(arena, answer, "ranks", query->ranks);
  tr_add_integer(arena, answer, "m", inferred->m);
  tr_add_integer(arena, answer, "n", inferred->n);
  tr_add_integer(arena, answer, "k", inferred->k);
  tr_print_json(arena, answer);
}

static void print_shape(tr_arena *arena, const char *name, tr_shape shape, bool transposed) {
  printf("  %-11s %s%s\n", name, tr_format_shape(arena, shape), transposed ? ", transposed" : "");
}

static void print_for_people(tr_arena *arena, const tr_shape_query *query,
                             const tr_inferred *inferred) {
  printf("%s, on each of %d ranks:\n", tr_shape_op_names[query->op], query->ranks);
  print_shape(arena, "x1", query->x1, query->trans_a);
  print_shape(arena, "x2", query->x2, query->trans_b);
  print_shape(arena, "y", inferred->y, false);
  if (query->gather_out)
    print_shape(arena, "gather_out", inferred->gather_out, false);
  printf("the global problem: m=%" PRId64 " n=%" PRId64 " k=%" PRId64 "%s\n", inferred->m,
         inferred->n, inferred->k, inferred->m == TR_DYNAMIC ? " (m is dynamic)" : "");
}

static bool run_shape(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  tr_shape_query query;
  tr_inferred inferred;
  if (!read_query(arena, arguments, &query, error) || !tr_infer_shapes(&query, &inferred, error))
    return false;
  (tr_option_value(arguments, "json") ? print_as_json : print_for_people)(arena, &query, &inferred);
  return true;
}

static bool print_help(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  (void)arguments, (void)error;
  tr_print_field_help(arena, fields);
  puts("\nexample: tilerank shape ag_matmul --x1 512x4096 --x2 4096x1024 --ranks 8 --gather-out");
  return true;
}

const tr_command tr_shape_command = {
    .name = "shape",
    .usage = "ag_matmul|matmul_rs|matmul_ar --x1 RxC --x2 RxC --ranks P",
    .summary = "infer a collective matmul's output shapes from one rank's operands",
    .options =
        (const tr_option[]){
            {"ranks", "P", "ranks in the group; 0 or less takes the count from the flags below"},
            TR_GROUP_OPTIONS,
            {"json", NULL, "print the shapes as JSON"},
            {0},
        },
    .takes_fields = true,
    .least_operands = 1,
    .most_operands = 1,
    .run = run_shape,
    .more_help = print_help,
};
