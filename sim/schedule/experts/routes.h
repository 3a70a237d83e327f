/* The hops of a deduplicated exchange, and for drawn tokens the very rows of each message. */
#pragma once

#include "model/program/plan.h"
#include "sim/schedule/experts/reach.h"

enum { TR_MAX_HOPS = 2, TR_MAX_HOP_CHUNKS = 4 };

/* On its way out, a row takes the digit `group` of its destination. */
typedef struct {
  tr_group group;
  int near, far; /* the buffers that it leaves and enters */
  double copies; /* that a token makes on this hop, the one that stays on its rank included */
} tr_row_hop;

/* The tokens go in chunks, so that one hop can pass on what the other has brought. */
typedef struct {
  int ranks, hop_count, chunks;
  tr_row_hop hops[TR_MAX_HOPS];
  double borders[TR_MAX_HOP_CHUNKS + 1]; /* of the chunks, from 0 to 1 */
} tr_dispatch_path;

typedef struct tr_drawn_tokens {
  int64_t tokens, cols; /* of each rank */
  int top_k;
  const int *ranks; /* of the experts, by source rank, then token, then choice */
} tr_drawn_tokens;

const tr_drawn_tokens *tr_draw_tokens(tr_arena *arena, tr_router_shape shape, int64_t tokens,
                                      int64_t cols);

/* The message from a rank on the near side of a hop to the one with `digit` on the far side. */
typedef struct {
  int hop, chunk, rank, digit;
} tr_message_id;

typedef struct tr_routes tr_routes;

const tr_routes *tr_find_routes(tr_arena *arena, const tr_dispatch_path *path,
                                const tr_drawn_tokens *drawn);

/* The rows that the fullest rank has in the far buffer of a hop. */
int64_t tr_most_rows(const tr_routes *routes, int hop);

/* A message's rows in the near or the far buffer. */
tr_region tr_routed_rows(const tr_routes *routes, tr_message_id id, bool far);
