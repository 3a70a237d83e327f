/* The models that torchtitan takes by name, in place of flags for their sizes. Its launch line is
 * written, and its logs are read, from this one table. */
#pragma once

#include "model/base/node.h"
#include "sim/ops/question/field.h"

/* A map from fields to their texts, which is empty for a flavor that is not known. */
tr_node *tr_flavor_sizes(tr_arena *arena, const char *name, const char *flavor);

/* The flags of the flavor that has the sizes of this answered step, or NULL. */
const char *tr_flavor_flags(tr_arena *arena, const tr_row *step);
