/* What a framework file can ask about a step, beside the fields of its row. */
#pragma once

#include "model/machine/machine.h"
#include "sim/ops/question/field.h"
#include "sim/schedule/step/model.h"

/* A step that a framework is asked about. The row may be an answer, or a layout half chosen. */
typedef struct {
  const tr_machine *machine;
  const tr_row *row;
  /* Only for a command. Without them, the facts of the model and those that are spelt out have no
   * value. */
  const tr_transformer *model;
  tr_arena *arena;
} tr_subject;

typedef struct {
  const char *name;
  tr_value (*of)(const tr_subject *subject); /* not given, if the row leaves it open */
  const char *help;
  bool is_text;
  const char *const *choices; /* of a text, then NULL; or NULL */
} tr_fact;

extern const tr_fact tr_facts[]; /* a row of zeros ends it */
