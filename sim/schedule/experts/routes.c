#include "sim/schedule/experts/routes.h"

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
  tr_way way;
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

static message *message_of(const tr_routes *routes, tr_leg_id leg) {
  int64_t sender = (int64_t)leg.chunk * routes->way.ranks + leg.rank;
  return &routes->messages[leg.hop][sender * routes->way.hops[leg.hop].group.size + leg.digit];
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
  tr_leg_id leg = {.rank = (int)(token / tokens)};
  while (((double)row + 0.5) / (double)tokens > routes->way.borders[leg.chunk + 1])
    leg.chunk++;
  for (; leg.hop < TR_MAX_HOPS && leg.hop < routes->way.hop_count; leg.hop++) {
    tr_group group = routes->way.hops[leg.hop].group;
    leg.digit = tr_group_index(group, destination);
    int next = tr_group_member(group, leg.rank, leg.digit);
    holding *held = &routes->held[leg.hop][next];
    if (held->latest != token + 1) {
      append(arena, &message_of(routes, leg)->near, row);
      append(arena, &message_of(routes, leg)->far, held->rows++);
      held->latest = token + 1;
    }
    row = held->rows - 1;
    leg.rank = next;
  }
}

const tr_routes *tr_find_routes(tr_arena *arena, const tr_way *way, const tr_drawn_tokens *drawn) {
  tr_routes *routes = TR_NEW(arena, tr_routes);
  *routes = (tr_routes){*way, drawn->cols};
  for (int hop = 0; hop < TR_MAX_HOPS; hop++) {
    int64_t count = (int64_t)way->chunks * way->ranks * way->hops[hop].group.size;
    routes->messages[hop] = TR_ARRAY(arena, message, count);
    routes->held[hop] = TR_ARRAY(arena, holding, way->ranks);
  }
  for (int64_t choice = 0; choice < way->ranks * drawn->tokens * drawn->top_k; choice++)
    follow(arena, routes, drawn->tokens, choice / drawn->top_k, drawn->ranks[choice]);
  return routes;
}

int64_t tr_most_rows(const tr_routes *routes, int hop) {
  int64_t most = 0;
  for (int rank = 0; rank < routes->way.ranks; rank++)
    most = tr_max(most, routes->held[hop][rank].rows);
  return most;
}

tr_region tr_routed_rows(const tr_routes *routes, tr_leg_id leg, bool far) {
  const tr_row_hop *hop = &routes->way.hops[leg.hop];
  const row_list *list = far ? &message_of(routes, leg)->far : &message_of(routes, leg)->near;
  return (tr_region){
      far ? hop->far : hop->near, 0, 0, list->rows.count, routes->cols, &list->order};
}
