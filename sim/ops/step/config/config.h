/* A Hugging Face config.json as a transformer. Of a multimodal file, the text model is read. */
#pragma once

#include "model/base/node.h"
#include "sim/schedule/step/model.h"

/* GPT-2's details with gelu, and else Llama's. The sizes are left at 0. */
tr_transformer tr_usual_transformer(tr_activation activation);

/* Refuses by name what a step does not model. `kv_heads`, `head_dim` and `v_head_dim` are 0 unless
 * the file or its family gives them. */
bool tr_read_model_config(const tr_node *file, tr_transformer *model, tr_error *error);

/* What the file describes beside the model that is read, as words for a note; or NULL. */
const char *tr_parts_left_out(tr_arena *arena, const tr_node *file);
