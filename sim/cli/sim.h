/* The parts of `tilerank sim`. None knows any op: they read the registry and the field table. */
#pragma once

#include "sim/cli/command.h"
#include "sim/ops/answer/tree.h"
#include "sim/ops/question/op.h"

/* What the answer rests on, for people; NULL if it does not say. */
const char *tr_describe_evidence(tr_arena *arena, const tr_row *answer);

/* The answer for people. `typed` tells the user's fields from the defaults. */
void tr_print_answer(tr_arena *arena, const tr_row *typed, const tr_settings *settings,
                     const tr_answer *answer);

/* Lists the ops, or the fields and the example of the op that the arguments name. */
bool tr_print_sim_help(tr_arena *arena, const tr_arguments *arguments, tr_error *error);

/* Prints the flags of a list of fields, which a zeroed row ends. */
void tr_print_field_help(tr_arena *arena, const tr_op_field *fields);
