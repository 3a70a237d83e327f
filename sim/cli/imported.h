/* What the commands that read a job's own files share. */
#pragma once

#include "sim/cli/command.h"
#include "sim/study/import/import.h"

// clang-format off
#define TR_IMPORT_OPTIONS \
  {"ranks", "N", "the ranks, where a file does not say"}, \
  {"ranks-per-node", "N", "likewise, the ranks on each node"}, \
  {"var", "NAME=VALUE", "a variable of a launch script; 1 stands for $1", true}
// clang-format on

/* Reads the operands. Fields among the arguments go into each step's row. */
bool tr_import_operands(tr_arena *arena, const tr_arguments *arguments, tr_imported *imported,
                        tr_error *error);
