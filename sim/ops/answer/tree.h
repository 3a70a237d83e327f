/* An answer as a document tree, for JSON. */
#pragma once

#include "model/machine/machine_file.h"
#include "sim/ops/question/ask.h"

/* Appends the field's value to a map, under its name, if the row has it. Returns it, or NULL. */
tr_node *tr_add_field(tr_arena *arena, tr_node *map, const tr_row *row, tr_field_id field);

/* The fields, the machine's settings, the details and the notes. */
tr_node *tr_answer_tree(tr_arena *arena, const tr_answer *answer, const tr_setting *settings,
                        int count);
