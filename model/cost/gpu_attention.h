/* What fused attention costs on a GPU. A block takes one tile of queries of one head (of keys, in
 * the backward pass) and steps through the tiles of the other side that the mask leaves. In each
 * step the matrix cores multiply while the vector units take the softmax. */
#pragma once

#include "model/cost/kernel_cost.h"

enum { TR_ATTENTION_TILE = 128 };

tr_demand tr_gpu_attention_demand(const tr_chip *chip, const tr_attention *attention);

double tr_gpu_attention_body_s(const tr_chip *chip, const tr_attention *attention, tr_grant grant);
