#include "sim/cli/group_flags.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/layout/grouping.h"
#include "sim/cli/print.h"
#include "sim/study/input/parallel_config.h"

static const char *const size_flags[] = {"pipeline", "tensor", "mode", "depth",     "order",
                                         "config",   "cp",     "ep",   "expert-tp", NULL};
static const char *const grouping_flags[] = {"stride", "group-size", "comm-group", "transpose",
                                             NULL};

/* The first of these flags that was given, or NULL. */
static const char *first_given(const tr_arguments *arguments, const char *const *names) {
  while (*names && !tr_option_value(arguments, *names))
    names++;
  return *names;
}

static bool read_count(const tr_arguments *arguments, const char *name, int *count,
                       tr_error *error) {
  return tr_integer_option(arguments, name, 1, TR_MAX_RANKS, count, error);
}

static bool read_config(tr_arena *arena, const tr_arguments *arguments, tr_parallel_config *config,
                        tr_error *error) {
  const char *file = tr_option_value(arguments, "config");
  const char *mode = tr_option_value(arguments, "mode");
  *config = (tr_parallel_config){.pipeline = 1, .tensor = 1};
  return (!file || tr_read_parallel_config(arena, file, config, error)) &&
         (!mode || tr_parse_tensor_mode(mode, &config->mode, error)) &&
         read_count(arguments, "pipeline", &config->pipeline, error) &&
         read_count(arguments, "tensor", &config->tensor, error) &&
         read_count(arguments, "depth", &config->depth, error);
}

/* Colossal-AI has no context or expert groups, so with those the order is Megatron-LM's. */
static bool read_mesh(const tr_arguments *arguments, const tr_parallel_config *config,
                      tr_division *division, tr_error *error) {
  const char *typed_order = tr_option_value(arguments, "order");
  division->has_context = tr_option_value(arguments, "cp");
  division->has_experts = first_given(arguments, (const char *[]){"ep", "expert-tp", NULL});
  int order = division->has_context || division->has_experts ? TR_TP_DP_PP : TR_TP_PP_DP;
  tr_mesh_sizes sizes = {config->tensor, 1, config->pipeline, 1,
                         division->has_experts ? 1 : config->tensor};
  return (!typed_order ||
          tr_choose_name("order", tr_rank_order_names, typed_order, &order, error)) &&
         read_count(arguments, "cp", &sizes.cp, error) &&
         read_count(arguments, "ep", &sizes.ep, error) &&
         read_count(arguments, "expert-tp", &sizes.expert_tp, error) &&
         tr_make_mesh(division->world, sizes, (tr_rank_order)order, &division->mesh, error);
}

static bool read_sizes(tr_arena *arena, const tr_arguments *arguments, tr_division *division,
                       tr_error *error) {
  tr_parallel_config config;
  if (!read_config(arena, arguments, &config, error) ||
      !tr_make_tensor_grid(config.mode, config.tensor, config.depth, &division->grid, error) ||
      !read_mesh(arguments, &config, division, error))
    return false;
  int data = tr_axis_size(&division->mesh, TR_DATA_AXIS);
  if (config.data && config.data != data)
    tr_print_notice("the data-parallel size is %d, the rest of the world, and not the file's %d",
                    data, config.data);
  return true;
}

static bool read_grouping(const tr_arguments *arguments, int world, tr_group *group,
                          tr_error *error) {
  const char *comm_group = tr_option_value(arguments, "comm_group");
  if (comm_group && first_given(arguments, (const char *[]){"stride", "group_size", NULL}))
    return tr_refuse(error, "give --comm-group, or --stride and --group-size, but not both");
  if (comm_group)
    return tr_comm_group_parse(comm_group, world, group, error);
  group->stride = 1;
  if (!read_count(arguments, "stride", &group->stride, error))
    return false;
  group->size = (int)tr_max(1, world / group->stride);
  return read_count(arguments, "group-size", &group->size, error) &&
         tr_check_grouping(world, group, error);
}

bool tr_has_group_flags(const tr_arguments *arguments) {
  return tr_option_value(arguments, "world") || first_given(arguments, size_flags) ||
         first_given(arguments, grouping_flags);
}

bool tr_read_group_flags(tr_arena *arena, const tr_arguments *arguments, tr_division *division,
                         tr_error *error) {
  const char *size_flag = first_given(arguments, size_flags);
  const char *grouping_flag = first_given(arguments, grouping_flags);
  if (size_flag && grouping_flag)
    return tr_refuse(error, "--%s is a parallel size and --%s is PopART's; give one kind of flag",
                     size_flag, grouping_flag);
  *division = (tr_division){.by_sizes = size_flag, .by_grouping = grouping_flag};
  return tr_required_option(arguments, "world", error) &&
         read_count(arguments, "world", &division->world, error) &&
         read_sizes(arena, arguments, division, error) &&
         read_grouping(arguments, division->world, &division->grouping, error) &&
         (!tr_option_value(arguments, "transpose") ||
          tr_transpose_grouping(division->world, &division->grouping, error));
}
