/* Which layouts a framework can run, and how it is told to, as its file says. */
#pragma once

#include "model/machine/framework.h"
#include "sim/ops/question/ask.h"

/* Parses the framework's parts. The functions below need that done. */
bool tr_read_launcher(tr_arena *arena, tr_framework *framework, tr_error *error);

/* Why it cannot run the layout, as in "it has no ZeRO 3"; or NULL. A field that the row lacks
 * raises no objection, so only an answer's row is sure to raise all. Allocates nothing. */
const char *tr_objection(const tr_framework *framework, const tr_machine *machine,
                         const tr_row *row);

/* The same, but for the limits that a run which really ran is also beyond, as a fork's may be. */
const char *tr_new_objection(const tr_framework *framework, const tr_machine *machine,
                             const tr_row *row, const tr_row *ran);

/* Gives the question the values that the framework pins, where it has none of its own. */
bool tr_apply_pins(tr_arena *arena, tr_question *question, tr_error *error);

/* The names of the frameworks whose commands stand in for its own, then NULL. */
const char *const *tr_suggested_frameworks(const tr_framework *framework);

bool tr_has_limits(const tr_framework *framework);
bool tr_has_command(const tr_framework *framework);

/* What people call it. */
const char *tr_framework_title(const tr_framework *framework);

typedef struct {
  const char *setup;   /* the flags or the settings of the layout alone */
  const char *command; /* a shell script that starts the step; its first line names the release */
} tr_launch_line;

/* For an answer to the question that the framework can run, if it has a command. */
bool tr_write_launch(tr_arena *arena, const tr_framework *framework, const tr_question *question,
                     const tr_row *answer, tr_launch_line *launch, tr_error *error);
