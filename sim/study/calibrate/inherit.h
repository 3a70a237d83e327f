/* What a calibration does to the questions that the base's records cover. */
#pragma once

#include "sim/study/calibrate/problem.h"

/* Adds to `calibration` each of the base's records that it has no record in place of, and whose
 * predictions the new machine leaves as they were. Appends the names of those to the list
 * `inherited`, and of the other ones that nothing replaces to `dropped`. */
void tr_inherit_records(tr_arena *arena, tr_workspace *workspace, const tr_problem *problem,
                        tr_machine *machine, tr_node *calibration, tr_node *inherited,
                        tr_node *dropped);

/* Lists in `effects` each of the base's records with a question that the new machine answers very
 * differently though no row covers it, and adds a note on them to the problem. */
void tr_note_side_effects(tr_arena *arena, tr_workspace *workspace, tr_problem *problem,
                          tr_machine *machine, tr_node *effects);
