#include "sim/schedule/experts/routes.h"

#include <assert.h>

typedef struct {
  tr_row_order order;
  TR_LIST(int64_t) rows;
} row_list;

typedef struct {
  row_list near, far;
} message;

/* What one rank holds on the far side of a hop. */
typedef struct {
  int64_t rows;
  int64_t latest; /* the token in the last of them, numbered from 1 over the whole group */
} holding;

struct tr_routes {
  tr_dispatch_path path;
  int64_t cols;
  message *messages[TR_MAX_HOPS]; /* by chunk, then rank, then digit */
  holding *held[TR_MAX_HOPS];     /* by rank */
};

const tr_drawn_tokens *tr_draw_tokens(tr_arena *arena, tr_router_shape shape, int64_t tokens,
                                      int64_t cols) {
  int64_t all = tokens * shape.nodes * shape.ranks_per_node;
  int *ranks = TR_ARRAY(arena, int, all *shape.top_k);
  uint64_t seed = 1;
  for (int64_t token = 0; token < all; token++)
    tr_draw_ranks(shape, &seed, &ranks[token * shape.top_k]);
  tr_drawn_tokens *drawn = TR_NEW(arena, tr_drawn_tokens);
  *drawn = (tr_drawn_tokens){tokens, cols, shape.top_k, ranks};
  return drawn;
}

static message *message_of(const tr_routes *routes, tr_message_id id) {
  int64_t sender = (int64_t)id.chunk * routes->path.ranks + id.rank;
  return &routes->messages[id.hop][sender * routes->path.hops[id.hop].group.size + id.digit];
}

static int64_t listed_row(const tr_row_order *order, int64_t position) {
  return ((const row_list *)order)->rows.items[position];
}

static void append(tr_arena *arena, row_list *list, int64_t row) {
  list->order.row_at = listed_row;
  *TR_PUSH(arena, &list->rows) = row;
}

/* A rank that already has the token gets no second copy. */
static void follow(tr_arena *arena, tr_routes *routes, int64_t tokens, int64_t token,
                   int destination) {
  int64_t row = token % tokens;
  tr_message_id id = {.rank = (int)(token / tokens)};
  while (((double)row + 0.5) / (double)tokens > routes->path.borders[id.chunk + 1])
    id.chunk++;
  for (; id.hop < TR_MAX_HOPS && id.hop < routes->path.hop_count; id.hop++) {
    tr_group group = routes->path.hops[id.hop].group;
    id.digit = tr_group_index(group, destination);
    int next = tr_group_member(group, id.rank, id.digit);
    holding *held = &routes->held[id.hop][next];
    if (held->latest != token + 1) {
      append(arena, &message_of(routes, id)->near, row);
      append(arena, &message_of(routes, id)->far, held->rows++);
      held->latest = token + 1;
    }
    row = held->rows - 1;
    id.rank = next;
  }
}

const tr_routes *tr_find_routes(tr_arena *arena, const tr_dispatch_path *path,
                                const tr_drawn_tokens *drawn) {
  assert(path->hop_count <= TR_MAX_HOPS && path->chunks <= TR_MAX_HOP_CHUNKS);
  tr_routes *routes = TR_NEW(arena, tr_routes);
  *routes = (tr_routes){*path, drawn->cols};
  for (int hop = 0; hop < TR_MAX_HOPS; hop++) {
    int64_t count = (int64_t)path->chunks * path->ranks * path->hops[hop].group.size;
    routes->messages[hop] = TR_ARRAY(arena, message, count);
    routes->held[hop] = TR_ARRAY(arena, holding, path->ranks);
  }
  for (int64_t choice = 0; choice < path->ranks * drawn->tokens * drawn->top_k; choice++)
    follow(arena, routes, drawn->tokens, choice / drawn->top_k, drawn->ranks[choice]);
  return routes;
}

int64_t tr_most_rows(const tr_routes *routes, int hop) {
  int64_t most = 0;
  for (int rank = 0; rank < routes->path.ranks; rank++)
    most = tr_max(most, routes->held[hop][rank].rows);
  return most;
}

tr_region tr_routed_rows(const tr_routes *routes, tr_message_id id, bool far) {
  const tr_row_hop *hop = &routes->path.hops[id.hop];
  const row_list *list = far ? &message_of(routes, id)->far : &message_of(routes, id)->near;
  return (tr_region){
      far ? hop->far : hop->near, 0, 0, list->rows.count, routes->cols, &list->order};
}
