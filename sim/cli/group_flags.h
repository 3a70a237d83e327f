/* The flags by which `groups` and `shape` divide a world: Colossal-AI's sizes, or a PopART
 * grouping, but not both. */
#pragma once

#include "model/layout/mesh.h"
#include "model/layout/tensor_grid.h"
#include "sim/cli/command.h"

/* Rows for a command's options. */
// clang-format off
#define TR_GROUP_OPTIONS                                                                           \
  {"world", "W", "all ranks"},                                                                     \
  {"pipeline", "S", "pipeline stages (default 1)"},                                                \
  {"tensor", "T", "tensor-parallel size (default 1)"},                                             \
  {"cp", "C", "context-parallel size (default 1)"},                                                \
  {"ep", "E", "expert-parallel size (default 1)"},                                                 \
  {"expert_tp", "T", "ranks that share each expert's width (default 1)"},                          \
  {"mode", "M", "1d, 2d, 2.5d or 3d (default 1d)"},                                                \
  {"depth", "D", "the depth of a 2.5d grid"},                                                      \
  {"order", "O", "tp-pp-dp (Colossal-AI; default), or tp-dp-pp (default with cp or ep)"},          \
  {"config", "FILE", "Colossal-AI's config.py, or its JSON or YAML; flags override it"},         \
  {"stride", "S", "PopART: distance between the members of a group (default 1)"},                  \
  {"group_size", "G", "PopART: members of a group (default world / stride)"},                      \
  {"comm_group", "TYPE[:SIZE]", "PopART: all, consecutive:SIZE, orthogonal:SIZE or none"},         \
  {"transpose", NULL, "PopART: swap each rank's group with its index in the group"}
// clang-format on

typedef struct {
  int world;
  bool by_sizes, by_grouping;    /* which kind of flag was given; perhaps neither */
  bool has_context, has_experts; /* a flag asked for these axes */
  tr_mesh mesh;
  tr_tensor_grid grid;
  tr_group grouping; /* the whole world unless by_grouping */
} tr_division;

bool tr_read_group_flags(tr_arena *arena, const tr_arguments *arguments, tr_division *division,
                         tr_error *error);

bool tr_has_group_flags(const tr_arguments *arguments);
