/* Training frameworks: which layouts each can run, and how it is told to. */
#pragma once

#include "sim/ops/question/ask.h"

typedef struct {
  const char *name;  /* as --framework takes it */
  const char *title; /* as people write it */
  const char *order; /* of its ranks */
  /* Why it cannot run the layout, as in "it has no ZeRO 3"; or NULL. A field that the row lacks
   * raises no objection. */
  const char *(*objection)(const tr_row *row);
  /* Lines of flags or of a configuration file, for an answered layout that it can run. */
  const char *(*setup)(tr_arena *arena, const tr_row *row);
} tr_stack;

enum { TR_FRAMEWORK_COUNT = 2 };
extern const tr_stack tr_stacks[TR_FRAMEWORK_COUNT];

/* The framework's own objection, or one to the machine. */
const char *tr_objection(const tr_stack *framework, const tr_machine *machine, const tr_row *row);
