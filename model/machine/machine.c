/* The keys of machine.h: of the machine itself, of every chip, and of a level of the fabric. */
#include "model/machine/key.h"

#include <math.h>
#include <string.h>

const char *const tr_chip_kind_names[] = {"ideal", "gpu", "ipu", NULL};
const char *const tr_topology_names[] = {"switch", "full_mesh", "ring", "torus",
                                         "ladder", "links",     NULL};

const tr_key tr_machine_keys[] = {
    {"name", &tr_text_key, offsetof(tr_machine, name), .own = true,
     .help = "what answers and databases call the machine"},
    {"description", &tr_text_key, offsetof(tr_machine, description), .fallback = TR_OPTIONAL,
     .own = true, .help = "one line for `tilerank machines`"},
    {0},
};

/* An IPU's peaks and memory follow from its tiles. */
#define STATED (TR_ON_CHIP(TR_CHIP_IDEAL) | TR_ON_CHIP(TR_CHIP_GPU))
#define PEAK(name, dtype)                                                                          \
  {                                                                                                \
    "peak." name, &tr_quantity_key, offsetof(tr_chip, peak_flops[dtype]), TR_IN_FLOPS_PER_S,       \
        TR_OPTIONAL, 1e6, 1e21, "dense matrix rate in " name, STATED                               \
  }

const tr_key tr_chip_keys[] = {
    {"kind", &tr_choice_key, offsetof(tr_chip, kind), .choices = tr_chip_kind_names,
     .help = "ideal, gpu or ipu"},
    PEAK("bf16", TR_BF16),
    PEAK("fp16", TR_FP16),
    PEAK("fp32", TR_FP32),
    PEAK("fp8", TR_FP8),
    PEAK("int8", TR_INT8),
    PEAK("fp4", TR_FP4),
    {"memory.size", TR_SIZE(offsetof(tr_chip, memory_bytes), NULL), "of one chip", STATED},
    {"memory.bandwidth", TR_RATE(offsetof(tr_chip, memory_bandwidth), NULL),
     "reads and writes together", STATED},
    {"memory.reserve", &tr_quantity_key, offsetof(tr_chip, reserve_bytes), TR_IN_BYTES, "0 B", 0,
     1e18, "lost to the runtime and to fragmentation"},
    {0},
};

static bool read_dims(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
                      tr_error *error) {
  tr_level *level = TR_HOLDER(tr_level, dim_count, place);
  const tr_node *list = tr_key_list(arena, node, TR_MAX_DIMS, error);
  level->dim_count = list ? (int)list->children.count : 0;
  for (int i = 0; i < level->dim_count; i++)
    if (!tr_key_integer(list->children.items[i], 1, (int)key->most, &level->dims[i], error))
      return false;
  return list;
}

static void write_dims(tr_arena *arena, const tr_key *key, const void *place, tr_node *node) {
  (void)key;
  const tr_level *level = TR_HOLDER(tr_level, dim_count, place);
  node->kind = TR_NODE_LIST;
  for (int i = 0; i < level->dim_count; i++)
    tr_add_integer(arena, node, NULL, level->dims[i]);
}

/* One value stands for every dimension. */
static bool read_wrap(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
                      tr_error *error) {
  tr_level *level = TR_HOLDER(tr_level, wrap, place);
  const tr_node *list = tr_key_list(arena, node, TR_MAX_DIMS, error);
  if (!list)
    return false;
  int64_t count = list->children.count;
  if (count != 1 && count != level->dim_count)
    return tr_refuse(error, "give one value for each of the %d dims, or one for all",
                     level->dim_count);
  for (int i = 0; i < TR_MAX_DIMS; i++)
    if (!tr_bool_key.read(arena, key, list->children.items[i < count ? i : 0], &level->wrap[i],
                          error))
      return false;
  return true;
}

static void write_wrap(tr_arena *arena, const tr_key *key, const void *place, tr_node *node) {
  (void)key;
  const tr_level *level = TR_HOLDER(tr_level, wrap, place);
  node->kind = TR_NODE_LIST;
  for (int i = 0; i < level->dim_count; i++)
    tr_add_bool(arena, node, NULL, level->wrap[i]);
}

static bool read_cable(tr_arena *arena, const tr_key *key, const tr_node *node, tr_cable *cable,
                       tr_error *error) {
  if (node->kind != TR_NODE_LIST || node->children.count < 2 || node->children.count > 3)
    return tr_refuse(error, "write a link as [0, 1], or as [0, 1, 25 GB/s]");
  tr_node *const *parts = node->children.items;
  return tr_key_integer(parts[0], 0, TR_MAX_RANKS, &cable->a, error) &&
         tr_key_integer(parts[1], 0, TR_MAX_RANKS, &cable->b, error) &&
         (node->children.count == 2 ||
          tr_quantity_key.read(arena, key, parts[2], &cable->bandwidth, error));
}

static bool read_cables(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
                        tr_error *error) {
  tr_level *level = TR_HOLDER(tr_level, cables, place);
  const tr_node *list = tr_key_list(arena, node, TR_MAX_CABLES, error);
  memset(&level->cables, 0, sizeof level->cables);
  for (int i = 0; list && i < list->children.count; i++)
    if (!read_cable(arena, key, list->children.items[i], TR_PUSH(arena, &level->cables), error))
      return tr_error_at(error, "link %d", i + 1);
  return list;
}

static void write_cables(tr_arena *arena, const tr_key *key, const void *place, tr_node *node) {
  const tr_level *level = TR_HOLDER(tr_level, cables, place);
  node->kind = TR_NODE_LIST;
  for (int64_t i = 0; i < level->cables.count; i++) {
    const tr_cable *cable = &level->cables.items[i];
    tr_node *link = tr_add_pair(arena, node, NULL, cable->a, cable->b);
    if (cable->bandwidth > 0)
      tr_add_text(arena, link, NULL, tr_format_quantity(arena, cable->bandwidth, key->dimension));
  }
}

/* Earlier releases gave a tree's chunk as the time that a port needs to send it. */
static bool read_tree_staging(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
                              tr_error *error) {
  tr_level *level = place;
  double staging_s;
  if (!tr_quantity_key.read(arena, key, node, &staging_s, error))
    return false;
  level->fitted.tree_chunk_bytes = fmax(round(staging_s * level->bandwidth), 1);
  return true;
}

static const tr_key_type tree_staging_key = {read_tree_staging}; /* it is never written */
static const tr_key_type dims_key = {read_dims, write_dims, sizeof(int)};
static const tr_key_type wrap_key = {read_wrap, write_wrap, sizeof(bool[TR_MAX_DIMS])};
static const tr_key_type cables_key = {read_cables, write_cables, sizeof(tr_level){0}.cables};

#define AT(member) offsetof(tr_level, member)
#define SWITCH TR_ON_TOPOLOGY(TR_SWITCH)
#define TORUS TR_ON_TOPOLOGY(TR_TORUS)
#define LADDER TR_ON_TOPOLOGY(TR_LADDER)
#define NOT_TORUS (TR_ON_TOPOLOGY(TR_LINKS + 1) - TR_ON_TOPOLOGY(0) - TORUS)

const tr_key tr_level_keys[] = {
    {"name", &tr_text_key, AT(name), .fallback = TR_OPTIONAL, .help = "for --set and for reports"},
    {"topology", &tr_choice_key, AT(topology), .choices = tr_topology_names,
     .help = "switch, full_mesh, ring, torus, ladder or links"},
    {"size", TR_INTEGER(AT(size), NULL, 1, TR_MAX_RANKS),
     "members of the level below that it joins", NOT_TORUS},
    {"size", TR_INTEGER(AT(size), TR_OPTIONAL, 1, TR_MAX_RANKS), "the product of dims", TORUS,
     .own = true},
    {"bandwidth", TR_RATE(AT(bandwidth), NULL),
     "one direction of a port on a switch, else of one link"},
    {"latency", TR_DELAY(AT(latency_s), NULL), "of each hop"},
    {"network", &tr_bool_key, AT(network), .fallback = "false", .only = TR_ON_LIBRARY,
     .help = "reached through network cards, not by loads and stores"},
    {"ranks_per_port", TR_INTEGER(AT(ranks_per_port), "1", 1, TR_MAX_RANKS),
     "neighbouring ranks that share a port", SWITCH},
    {"oversubscription", &tr_quantity_key, AT(oversubscription), TR_UNITLESS, "1", 1, 1e6,
     "a member's ports over its uplink", SWITCH},
    {"reduces", &tr_bool_key, AT(reduces), .fallback = "false", .only = SWITCH,
     .help = "the switch can sum and multicast"},
    {"host_size", TR_INTEGER(AT(host_size), TR_OPTIONAL, 1, TR_MAX_RANKS),
     "chips in each host, where the innermost level is a rack of hosts", SWITCH},
    {"dims", &dims_key, AT(dim_count), .most = TR_MAX_RANKS, .only = TORUS,
     .help = "the length of each dimension"},
    {"wrap", &wrap_key, AT(wrap), .fallback = "true", .only = TORUS,
     .help = "whether each dimension's ends are joined"},
    {"wrap", &tr_bool_key, AT(wrap), .fallback = "false", .only = LADDER,
     .help = "whether the ladder's ends are joined"},
    {"rung_bandwidth", TR_RATE(AT(rung_bandwidth), TR_OPTIONAL),
     "between members 2i and 2i + 1, if not the level's", LADDER},
    {"links", &cables_key, AT(cables), TR_IN_BYTES_PER_S, NULL, 1e3, 1e18,
     "each [a, b] or [a, b, bandwidth]", TR_ON_TOPOLOGY(TR_LINKS)},

    {"fitted.handshake", TR_DELAY(AT(fitted.handshake_s), "0.3 us"),
     "the library's flags and polling, for each message", TR_ON_LIBRARY},
    {"fitted.efficiency", TR_SHARE(AT(fitted.efficiency), "0.82"),
     "share of the bandwidth that a collective reaches", TR_ON_LIBRARY},
    {"fitted.p2p_efficiency", TR_SHARE(AT(fitted.p2p_efficiency), "0.73"),
     "the same for all_to_all and sendrecv", TR_ON_LIBRARY},
    {"fitted.switch_launch", TR_DELAY(AT(fitted.switch_launch_s), "65 us"),
     "further start-up of a collective through the switch", TR_ON_REDUCING_SWITCH},
    {"fitted.switch_fill", TR_DELAY(AT(fitted.switch_fill_s), "1 ns"),
     "the overhead of each of its chunks, for each rank", TR_ON_REDUCING_SWITCH},
    {"fitted.switch_efficiency", TR_SHARE(AT(fitted.switch_efficiency), "0.65"),
     "share of the bandwidth that it reaches", TR_ON_REDUCING_SWITCH},
    {"fitted.gap", TR_DELAY(AT(fitted.gap_s), "50 ns"),
     "posting one step of a collective to the network card", TR_ON_NETWORK},
    {"fitted.staging", TR_DELAY(AT(fitted.staging_s), "4.3 us"), "handing it a full piece",
     TR_ON_NETWORK},
    {"fitted.simple_latency", TR_DELAY(AT(fitted.simple_latency_s), "0.5 us"),
     "further latency with simple, which flushes the card", TR_ON_NETWORK},
    {"fitted.crowding", TR_FACTOR(AT(fitted.crowding), "0.026"),
     "slowdown for each further ring that leaves a full node", TR_ON_NETWORK},
    {"fitted.tree_efficiency", &tr_quantity_key, AT(fitted.tree_efficiency), TR_UNITLESS, "0.92",
     0.75, 1, "the rate of a tree over that of a ring", TR_ON_NETWORK},
    {"fitted.tree_chunk", TR_SIZE(AT(fitted.tree_chunk_bytes), "1 MB"),
     "what a hop of a large tree receives before it passes any on", TR_ON_NETWORK},
    {"fitted.tree_staging", &tree_staging_key, 0, TR_IN_SECONDS, TR_OPTIONAL, 0, 100,
     "the former spelling of tree_chunk, as the time to send it", TR_ON_NETWORK},
    {"fitted.nvls_chunk", TR_SIZE(AT(fitted.nvls_chunk_bytes), "2 MB"), "the same in an NVLS tree",
     TR_ON_NETWORK},
    {"fitted.pat_efficiency", TR_SHARE(AT(fitted.pat_efficiency), "0.75"),
     "the rate of PAT over that of a ring", TR_ON_NETWORK},
    {"fitted.pat_block", TR_DELAY(AT(fitted.pat_block_s), "2.8 us"),
     "its handling of each rank's block", TR_ON_NETWORK},
    {"fitted.p2p_gap", TR_DELAY(AT(fitted.p2p_gap_s), "50 ns"),
     "posting a send to each peer on another node", TR_ON_NETWORK},
    {"fitted.p2p_cap", TR_SHARE(AT(fitted.p2p_cap), "0.5"),
     "share of a port that one point-to-point message can take", TR_ON_NETWORK},
    {"fitted.shared_p2p_cap", TR_SHARE(AT(fitted.shared_p2p_cap), "0.3"),
     "the same when the group fills its nodes", TR_ON_NETWORK},
    {0},
};
