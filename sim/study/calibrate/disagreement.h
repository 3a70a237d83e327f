/* Files that give different times for the same questions. A fit to both would match neither. */
#pragma once

#include "sim/study/calibrate/problem.h"

/* Adds a note to the problem for each such pair of files. */
void tr_note_disagreements(tr_arena *arena, tr_problem *problem);
