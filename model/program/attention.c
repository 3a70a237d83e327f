#include "model/program/attention.h"

#include "model/base/integer.h"

/* Of the first `tokens` queries of a causal sequence: a triangle, then a band. */
static double pairs_up_to(int64_t tokens, int64_t window) {
  double seen = (double)(window ? tr_min(window, tokens) : tokens);
  return seen * ((double)tokens - seen / 2);
}

double tr_attended_pairs(const tr_attention *attention) {
  if (!attention->causal)
    return (double)attention->queries * (double)attention->keys;
  return pairs_up_to(attention->keys, attention->window) -
         pairs_up_to(tr_max(attention->keys - attention->queries, 0), attention->window);
}

double tr_flops_per_pair(const tr_attention *attention) {
  return (attention->backward ? 5 : 2) * (double)(attention->head_dim + attention->v_head_dim);
}

double tr_attention_bytes(const tr_attention *attention) {
  const tr_attention *a = attention;
  double rows = (double)a->batch * (double)(a->queries * a->heads + a->keys * a->kv_heads);
  return (a->backward ? 2 : 1) * rows * (double)(a->head_dim + a->v_head_dim) *
         tr_packed_bytes(a->dtype);
}
