/* The keys under `library:`. The defaults are round values typical of NCCL on the fitted chips. */
#include "model/base/text.h"
#include "model/machine/key.h"

static const char *const protocol_names[] = {"simple", "ll", "ll128", NULL};

static bool read_protocols(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
                           tr_error *error) {
  (void)key;
  tr_library *library = TR_HOLDER(tr_library, protocol_count, place);
  const tr_node *list = tr_key_list(arena, node, TR_MAX_PROTOCOLS, error);
  bool listed[TR_MAX_PROTOCOLS] = {0};
  for (int64_t i = 0; list && i < list->children.count; i++) {
    const tr_node *item = list->children.items[i];
    int kind;
    if (!tr_key_scalar(item, error) ||
        !tr_choose_name("protocol", protocol_names, item->text, &kind, error))
      return false;
    listed[kind] = true;
  }
  library->protocol_count = 0;
  for (tr_protocol_kind kind = 0; kind < TR_MAX_PROTOCOLS; kind++)
    if (listed[kind])
      library->protocols[library->protocol_count++] = (tr_protocol){protocol_names[kind], kind};
  return list;
}

static void write_protocols(tr_arena *arena, const tr_key *key, const void *place, tr_node *node) {
  (void)key;
  const tr_library *library = TR_HOLDER(tr_library, protocol_count, place);
  node->kind = TR_NODE_LIST;
  for (int i = 0; i < library->protocol_count; i++)
    tr_add_text(arena, node, NULL, library->protocols[i].name);
}

static const tr_key_type protocols_key = {read_protocols, write_protocols, sizeof(int)};

#define AT(member) offsetof(tr_library, member)
#define SWITCHED(member) &tr_bool_key, AT(member), TR_UNITLESS, "false", 0, 0

const tr_key tr_library_keys[] = {
    {"rings", TR_INTEGER(AT(rings), TR_OPTIONAL, 1, 64),
     "rings that a collective may spread over ports or links"},
    {"protocols", &protocols_key, AT(protocol_count), .fallback = TR_OPTIONAL,
     .help = "of simple, ll and ll128; without any, messages cost only their links",
     .only = TR_ON_CHIP(TR_CHIP_GPU) | TR_ON_CHIP(TR_CHIP_IPU)},
    {"sms", TR_INTEGER(AT(sms), "0", 0, 1 << 16), "cores that a large collective holds on a GPU",
     TR_ON_LIBRARY},
    {"pipelines", SWITCHED(pipelines), "it keeps several steps in flight, as NCCL does",
     TR_ON_LIBRARY},
    {"pat", SWITCHED(pat), "it has PAT, as NCCL does from 2.23", TR_ON_LIBRARY},
    {"nvls_tree", SWITCHED(nvls_tree), "it has NCCL's NVLS tree, where a node's switch reduces",
     TR_ON_LIBRARY},
    {"nccl_tuning", SWITCHED(nccl_tuning), "it gives up its trees where NCCL's tuning model does",
     TR_ON_LIBRARY},

    {"fitted.launch", TR_DELAY(AT(fitted.launch_s), "6 us"), "starting a collective",
     TR_ON_LIBRARY},
    {"fitted.launch_ramp", TR_DELAY(AT(fitted.launch_ramp_s), "1 us"),
     "its first piece, which takes one channel", TR_ON_LIBRARY},
    {"fitted.simple_launch", TR_DELAY(AT(fitted.simple_launch_s), "15 us"),
     "further start-up with simple", TR_ON_PROTOCOL(TR_SIMPLE)},
    {"fitted.simple_hop", TR_DELAY(AT(fitted.simple_hop_s), "3.5 us"),
     "its fence and flag, for each hop", TR_ON_PROTOCOL(TR_SIMPLE)},
    {"fitted.ll_efficiency", TR_SHARE(AT(fitted.ll_efficiency), "0.43"),
     "the rate of ll over that of simple", TR_ON_PROTOCOL(TR_LL)},
    {"fitted.ll128_launch", TR_DELAY(AT(fitted.ll128_launch_s), "10 us"),
     "further start-up with ll128", TR_ON_PROTOCOL(TR_LL128)},
    {"fitted.ll128_efficiency", TR_SHARE(AT(fitted.ll128_efficiency), "0.75"),
     "the rate of ll128 over that of simple", TR_ON_PROTOCOL(TR_LL128)},
    {"fitted.gather_copy", TR_FACTOR(AT(fitted.gather_copy), "0.5"),
     "copying the rank's own shard, over the time to send it", TR_ON_LIBRARY},
    {"fitted.reduce_copy", TR_FACTOR(AT(fitted.reduce_copy), "0.5"), "the same in a reduction",
     TR_ON_LIBRARY},
    {"fitted.p2p_launch", TR_DELAY(AT(fitted.p2p_launch_s), "7 us"),
     "starting an all_to_all or a sendrecv", TR_ON_LIBRARY},
    {"fitted.p2p_peer", TR_DELAY(AT(fitted.p2p_peer_s), "0.3 us"), "setting up each of its peers",
     TR_ON_LIBRARY},
    {"fitted.p2p_turn", TR_DELAY(AT(fitted.p2p_turn_s), "10 ns"),
     "and again in each further turn, with over 32 peers on one switch", TR_ON_LIBRARY},
    {"fitted.p2p_batch", TR_DELAY(AT(fitted.p2p_batch_s), "1 us"),
     "each further batch of 8 peers on one switch passing a full chunk", TR_ON_LIBRARY},
    {"fitted.p2p_staging", TR_DELAY(AT(fitted.p2p_staging_s), "4 us"),
     "its first piece, which goes through the peer's buffer", TR_ON_LIBRARY},
    {"fitted.p2p_fill", TR_DELAY(AT(fitted.p2p_fill_s), "2 us"),
     "the overhead of each of its chunks", TR_ON_LIBRARY},
    {"fitted.p2p_copy", TR_FACTOR(AT(fitted.p2p_copy), "0.3"),
     "its copy to itself, over the time to send as much", TR_ON_LIBRARY},
    {"fitted.p2p_channels", &tr_quantity_key, AT(fitted.p2p_channels), TR_UNITLESS, "1.4", 0.01,
     1000, "what all its channels can move within a node, over a port's bandwidth", TR_ON_LIBRARY},
    {0},
};
