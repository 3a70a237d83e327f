#include "model/layout/grouping.h"

#include "model/base/invariant.h"
#include "model/base/text.h"
#include "model/base/units.h"

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

const char *const tr_comm_group_type_names[] = {"all", "consecutive", "orthogonal", "none", NULL};
TR_ASSERT_NAMES(tr_comm_group_type_names, TR_COMM_NONE);

bool tr_check_grouping(int world, tr_group *group, tr_error *error) {
  if (world < 1)
    return tr_refuse(error, "the world must hold at least 1 rank, not %d", world);
  if (group->stride < 1)
    return tr_refuse(error, "the stride must be at least 1, not %d", group->stride);
  if (group->size < 1)
    return tr_refuse(error, "the group size must be at least 1, not %d", group->size);
  if (world % ((int64_t)group->stride * group->size))
    return tr_impossible(error, "stride %d times group size %d must divide the world of %d ranks",
                         group->stride, group->size, world);
  if (group->size == 1)
    *group = TR_ALONE;
  return true;
}

bool tr_transpose_grouping(int world, tr_group *group, tr_error *error) {
  assert(world % (group->stride * group->size) == 0);
  if (group->stride == 1)
    *group = (tr_group){group->size, world / group->size};
  else if (group->stride * group->size == world)
    *group = (tr_group){1, group->stride};
  else
    return tr_impossible(error,
                         "the transpose of stride %d and group size %d has no single stride; it "
                         "needs stride 1, or stride times group size equal to the world of %d",
                         group->stride, group->size, world);
  return tr_check_grouping(world, group, error);
}

bool tr_comm_group_of(int world, tr_group group, tr_comm_group *comm_group) {
  if (group.size == 1)
    *comm_group = (tr_comm_group){TR_COMM_NONE, 0};
  else if (group.size == world)
    *comm_group = (tr_comm_group){TR_COMM_ALL, 0};
  else if (group.stride == world / group.size)
    *comm_group = (tr_comm_group){TR_COMM_ORTHOGONAL, group.size};
  else if (group.stride == 1)
    *comm_group = (tr_comm_group){TR_COMM_CONSECUTIVE, group.size};
  else
    return false;
  return true;
}

static bool read_comm_group(const char *text, tr_comm_group *comm_group, tr_error *error) {
  int name_length = (int)strcspn(text, ":"), type;
  int64_t size = 0;
  char name[32];
  snprintf(name, sizeof name, "%.*s", name_length, text);
  if (!tr_choose_name("type", tr_comm_group_type_names, name, &type, error))
    return false;
  if (text[name_length] && !tr_parse_integer(text + name_length + 1, 0, INT_MAX, &size, error))
    return tr_error_at(error, "size");
  *comm_group = (tr_comm_group){(tr_comm_group_type)type, (int)size};
  return true;
}

static bool grouping_of(tr_comm_group comm_group, int world, tr_group *group, tr_error *error) {
  int size = comm_group.type == TR_COMM_ALL    ? world
             : comm_group.type == TR_COMM_NONE ? 1
                                               : comm_group.size;
  if (size < 1)
    return tr_refuse(error, "it needs a size of at least 1, the members of a group, as in %s:4",
                     tr_comm_group_type_names[comm_group.type]);
  if (world % size)
    return tr_impossible(error, "the size must divide the world of %d ranks", world);
  *group = (tr_group){comm_group.type == TR_COMM_ORTHOGONAL ? world / size : 1, size};
  return tr_check_grouping(world, group, error);
}

bool tr_comm_group_parse(const char *text, int world, tr_group *group, tr_error *error) {
  tr_comm_group comm_group;
  if (!read_comm_group(text, &comm_group, error) || !grouping_of(comm_group, world, group, error))
    return tr_error_at(error, "comm_group '%.100s'", text);
  return true;
}
