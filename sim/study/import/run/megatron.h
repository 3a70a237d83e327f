/* Megatron-LM's settings, by the names in its log. A script's flags come to the same names. */
#pragma once

#include "sim/study/import/run/translation.h"

/* States the fields that one setting gives by itself, of those whose row of the table has this
 * `use`. */
typedef enum { TR_ALWAYS, TR_WITH_EXPERTS, TR_WITH_LATENT, TR_NEVER } tr_megatron_use;
void tr_copy_megatron_settings(tr_translation *t, tr_megatron_use use);

/* Notes those that are in use and that no field states. */
void tr_note_megatron_extras(tr_translation *t);

bool tr_megatron_matters(const char *setting);

void tr_state_megatron_model(tr_translation *t);
void tr_state_megatron_pipeline(tr_translation *t);

/* Expands repeats as Megatron-LM's patterns write them: `x*3`, `(xy)*3` or `[0]*3`, and drops
 * spaces, commas, quotes and plus signs. NULL if the text is no such pattern, or too long. */
const char *tr_expand_pattern(tr_arena *arena, const char *pattern);
