/* A Hugging Face config.json as a transformer. */
#pragma once

#include "model/base/node.h"
#include "sim/schedule/step/model.h"

/* GPT-2's details, or Llama's if the MLP is gated. The sizes are left at 0. */
tr_transformer tr_usual_transformer(bool gated);

/* Refuses by name what a step does not model. `kv_heads` and `head_dim` are 0 unless the file
 * gives them. */
bool tr_read_model_config(const tr_node *config, tr_transformer *model, tr_error *error);
