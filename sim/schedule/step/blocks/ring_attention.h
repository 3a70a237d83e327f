/* Ring attention. Each rank keeps its queries, and the blocks of keys and values go round. While a
 * kernel works on one block the next is on its way; in the backward pass each block's gradient
 * follows it one step behind. With the early and late parts that each rank holds, one step is
 * causal attention on its own tokens, and every other has as many pairs without a mask.
 * Costs about (cp - 1) max(kernel, transfer) + kernel.
 *
 * The real backward pass goes round the other way, from the block that the forward pass ended
 * with. Here the ranks are numbered the other way instead. */
#pragma once

#include "sim/schedule/step/task.h"

/* The arguments stand for the data, a cell each, so that a proof can follow it. A forward plan adds
 * Q x KV of every block to OUT. A backward plan starts with the block of the rank before; it adds
 * KV of every block to OUT, and leaves in KV_GRADIENT the sum of every rank's Q x its own KV. */
enum { TR_RING_Q, TR_RING_KV, TR_RING_OUT, TR_RING_KV_GRADIENT };

/* `own` is attention on one rank's tokens. */
tr_step_task tr_ring_attention_task(tr_arena *arena, tr_group ring, const tr_attention *own,
                                    double imbalance /* as in tr_software */);

bool tr_is_ring_attention(const tr_step_task *task);
double tr_ring_block_bytes(const tr_attention *own);
