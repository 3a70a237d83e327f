/* tilerank groups: lists which ranks talk to each other. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/layout/grouping.h"
#include "sim/cli/group_flags.h"
#include "sim/cli/print.h"

#include <stdio.h>

/* For people, beyond these only the first two and the last are shown. */
enum { MOST_MEMBERS = 8, MOST_GROUPS = 16 };

static void add_groups(tr_arena *arena, tr_node *list, int world, tr_group group) {
  for (int number = 0; number < world / group.size; number++) {
    tr_node *members = tr_add_node(arena, list, NULL, TR_NODE_LIST);
    for (int index = 0; index < group.size; index++)
      tr_add_integer(arena, members, NULL, tr_group_first(group, number) + index * group.stride);
  }
}

static const char *describe_members(tr_arena *arena, tr_group group, int number) {
  int first = tr_group_first(group, number);
  if (group.size > MOST_MEMBERS)
    return tr_format(arena, "{%d,%d,...,%d}", first, first + group.stride,
                     first + (group.size - 1) * group.stride);
  const char *text = tr_format(arena, "{%d", first);
  for (int index = 1; index < group.size; index++)
    text = tr_format(arena, "%s,%d", text, first + index * group.stride);
  return tr_format(arena, "%s}", text);
}

static const char *describe_groups(tr_arena *arena, int world, tr_group group) {
  int count = world / group.size;
  const char *text = describe_members(arena, group, 0);
  if (count > MOST_GROUPS)
    return tr_format(arena, "%s %s ... %s", text, describe_members(arena, group, 1),
                     describe_members(arena, group, count - 1));
  for (int number = 1; number < count; number++)
    text = tr_format(arena, "%s %s", text, describe_members(arena, group, number));
  return text;
}

static void print_groups(tr_arena *arena, const char *name, int world, tr_group group) {
  int count = world / group.size;
  printf("%s: %d group%s of %d, stride %d\n  ", name, count, count == 1 ? "" : "s", group.size,
         group.stride);
  tr_print_wrapped(describe_groups(arena, world, group), 2);
}

static void show_grouping(tr_arena *arena, int world, tr_group group, bool json) {
  tr_comm_group comm = {0};
  bool has_comm = tr_comm_group_of(world, group, &comm);
  const char *type = tr_comm_group_type_names[comm.type];
  if (!json) {
    print_groups(arena, tr_format(arena, "%d ranks", world), world, group);
    printf("comm group: %s%s\n", has_comm ? type : "no CommGroup describes this grouping",
           comm.size ? tr_format(arena, ":%d", comm.size) : "");
    return;
  }
  tr_node *answer = tr_node_new(arena, TR_NODE_MAP);
  add_groups(arena, tr_add_node(arena, answer, "groups", TR_NODE_LIST), world, group);
  tr_add_integer(arena, answer, "stride", group.stride);
  tr_add_integer(arena, answer, "group_size", group.size);
  tr_node *node = tr_add_node(arena, answer, "comm_group", has_comm ? TR_NODE_MAP : TR_NODE_NULL);
  if (has_comm) {
    tr_add_text(arena, node, "type", type);
    tr_add_integer(arena, node, "size", comm.size);
  }
  tr_print_json(arena, answer);
}

static void print_sizes(const tr_division *division) {
  const tr_group *axes = division->mesh.groups;
  printf("%d ranks = data %d x pipeline %d", division->world, axes[TR_DATA_AXIS].size,
         axes[TR_PIPELINE_AXIS].size);
  if (division->has_context)
    printf(" x context %d", axes[TR_CONTEXT_AXIS].size);
  printf(" x tensor %d in mode %s\n", division->grid.size,
         tr_tensor_mode_names[division->grid.mode]);
  if (division->has_experts)
    printf("for the experts, a stage = expert_data %d x expert %d x expert_tensor %d\n",
           axes[TR_EXPERT_DATA_AXIS].size, axes[TR_EXPERT_AXIS].size,
           axes[TR_EXPERT_TENSOR_AXIS].size);
  printf("\n");
}

static void show_parallel(tr_arena *arena, const tr_division *division, bool json) {
  const tr_group *axes = division->mesh.groups;
  tr_tensor_grid grid = division->grid;
  bool has_depth = grid.mode == TR_MODE_2_5D, cube = grid.mode == TR_MODE_3D;
  bool flat = has_depth || grid.mode == TR_MODE_2D;
  const struct {
    const char *name;
    bool made;
    tr_group group;
  } kinds[] = {
      {"data", true, axes[TR_DATA_AXIS]},
      {"pipeline", axes[TR_PIPELINE_AXIS].size > 1, axes[TR_PIPELINE_AXIS]},
      {"tensor", true, axes[TR_TENSOR_AXIS]},
      {"row", flat, grid.row},
      {"col", flat, grid.col},
      {"dep", has_depth, grid.dep},
      {"xz", has_depth, grid.xz},
      {"input", cube, grid.input},
      {"weight", cube, grid.weight},
      {"output", cube, grid.output},
      {"context", division->has_context, axes[TR_CONTEXT_AXIS]},
      {"context_data", division->has_context, axes[TR_CONTEXT_DATA_AXIS]},
      {"expert", division->has_experts, axes[TR_EXPERT_AXIS]},
      {"expert_tensor", division->has_experts, axes[TR_EXPERT_TENSOR_AXIS]},
      {"expert_data", division->has_experts, axes[TR_EXPERT_DATA_AXIS]},
  };
  tr_node *answer = tr_node_new(arena, TR_NODE_MAP);
  if (!json)
    print_sizes(division);
  for (int i = 0; i < TR_COUNT(kinds); i++) {
    tr_node *list = tr_add_node(arena, answer, kinds[i].name, TR_NODE_LIST);
    if (kinds[i].made && json)
      add_groups(arena, list, division->world, kinds[i].group);
    else if (kinds[i].made)
      print_groups(arena, kinds[i].name, division->world, kinds[i].group);
  }
  if (json)
    tr_print_json(arena, answer);
}

static bool run_groups(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  tr_division division;
  if (!tr_read_group_flags(arena, arguments, &division, error))
    return false;
  bool json = tr_option_value(arguments, "json");
  if (division.by_grouping)
    show_grouping(arena, division.world, division.grouping, json);
  else
    show_parallel(arena, &division, json);
  return true;
}

const tr_command tr_groups_command = {
    .name = "groups",
    .usage = "--world W [--FLAG VALUE]...",
    .summary = "list a training job's process groups, or a PopART replica grouping",
    .example = "--world 16 --pipeline 2 --tensor 4 --mode 2d",
    .options =
        (const tr_option[]){TR_GROUP_OPTIONS, {"json", NULL, "list every group in full"}, {0}},
    .run = run_groups,
};
