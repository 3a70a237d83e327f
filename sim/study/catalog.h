/* Loads what questions name: machines, frameworks, model configs, pipeline schedules, traffic
 * matrices and sparsity patterns. Each is read once and kept as long as the arena. A catalog
 * belongs to one thread at a time. */
#pragma once

#include "model/machine/framework.h"
#include "sim/ops/question/ask.h"

typedef struct tr_catalog tr_catalog;

tr_catalog *tr_catalog_new(tr_arena *arena);

/* The machine with the settings applied; the same pointer for the same request. */
const tr_machine *tr_catalog_machine(tr_catalog *catalog, const char *source,
                                     const tr_setting *settings, int count, tr_error *error);

const tr_framework *tr_catalog_framework(tr_catalog *catalog, const char *source, tr_error *error);

/* Sets the question's inputs and TR_INPUT_DIGEST from the names in its row. A step that names no
 * framework gets the default one. */
bool tr_catalog_attach_inputs(tr_catalog *catalog, tr_question *question, tr_error *error);

/* The same, and its machine. */
bool tr_catalog_attach(tr_catalog *catalog, tr_question *question, const tr_setting *settings,
                       int count, tr_error *error);
