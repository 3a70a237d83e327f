/* The keys of a GPU, under `chip:`. The defaults are round values typical of the fitted chips. */
#include "model/base/text.h"
#include "model/machine/key.h"

#include <string.h>

static bool read_tiles(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
                       tr_error *error) {
  tr_tile_shapes *shapes = place;
  const tr_node *list = tr_key_list(arena, node, TR_MAX_TILE_SHAPES, error);
  *shapes = (tr_tile_shapes){.count = list ? (int)list->children.count : 0};
  for (int i = 0; i < shapes->count; i++) {
    const tr_node *item = list->children.items[i];
    const char *cross = item->kind == TR_NODE_TEXT ? strpbrk(item->text, "xX") : NULL;
    if (!cross)
      return tr_refuse(error, "write a tile as 128x256");
    tr_node m = {TR_NODE_TEXT,
                 .text = tr_copy_text(arena, item->text, (size_t)(cross - item->text))};
    tr_node n = {TR_NODE_TEXT, .text = cross + 1};
    if (!tr_key_integer(&m, 1, (int)key->most, &shapes->items[i].m, error) ||
        !tr_key_integer(&n, 1, (int)key->most, &shapes->items[i].n, error))
      return false;
  }
  return list;
}

static void write_tiles(tr_arena *arena, const tr_key *key, const void *place, tr_node *node) {
  (void)key;
  const tr_tile_shapes *shapes = place;
  node->kind = TR_NODE_LIST;
  for (int i = 0; i < shapes->count; i++)
    tr_add_text(arena, node, NULL,
                tr_format(arena, "%dx%d", shapes->items[i].m, shapes->items[i].n));
}

static const tr_key_type tiles_key = {read_tiles, write_tiles, sizeof(tr_tile_shapes)};

static bool read_watts(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
                       tr_error *error) {
  if (!tr_key_scalar(node, error))
    return false;
  size_t digits = strcspn(node->text, "W");
  if (strcmp(node->text + digits, "W") != 0)
    return tr_refuse(error, "'%.100s' is not in watts; write it as 700 W", node->text);
  tr_node number = {TR_NODE_TEXT, .text = tr_copy_text(arena, node->text, digits)};
  return tr_quantity_key.read(arena, key, &number, place, error);
}

static void write_watts(tr_arena *arena, const tr_key *key, const void *place, tr_node *node) {
  tr_quantity_key.write(arena, key, place, node);
  node->text = tr_format(arena, "%s W", node->text);
}

static const tr_key_type watts_key = {read_watts, write_watts, sizeof(double)};

#define WATTS(at) &watts_key, at, TR_UNITLESS, TR_OPTIONAL, 1, 1e6
#define AT(member) offsetof(tr_gpu, member)
// clang-format off
#define ATTENTION_LOOP(of, share, softmax, block, where)                                           \
  {"fitted.attention." #of "_efficiency", TR_SHARE(AT(attention.of.efficiency), share),            \
   "share of the peak that attention's products reach in " where},                                 \
  {"fitted.attention." #of "_softmax", TR_FACTOR(AT(attention.of.softmax_flops), softmax),         \
   "vector operations on each score in " where},                                                   \
  {"fitted.attention." #of "_block", TR_FACTOR(AT(attention.of.block_flops), block),               \
   "starting and ending a block in " where ", as such operations on one tile"}
// clang-format on

const tr_key tr_gpu_keys[] = {
    {"sms", TR_INTEGER(AT(sms), NULL, 1, 1 << 16), "cores that run matrix tiles"},
    {"l2", TR_SIZE(AT(l2_bytes), "32 MiB"), "the cache that the cores share"},
    {"copy_engines", TR_INTEGER(AT(copy_engines), "1", 1, 1024),
     "peer copies that can run at their full rate at once"},
    {"copy_engine_bandwidth", TR_RATE(AT(copy_engine_bandwidth), TR_OPTIONAL),
     "of each; without it only the links limit a copy"},
    {"power.design", WATTS(AT(design_watts)), "the power at which the fitted rates hold"},
    {"power.limit", WATTS(AT(limit_watts)), "the power that it may draw, if less than that"},

    {"fitted.launch", TR_DELAY(AT(launch_s), "2.5 us"), "starting a kernel"},
    {"fitted.stream_efficiency", TR_SHARE(AT(stream_efficiency), "0.85"),
     "share of the memory's bandwidth that an element-wise kernel reaches"},
    {"fitted.attention_efficiency", TR_SHARE(AT(attention.flat_efficiency), TR_OPTIONAL),
     "a flat share of the peak for fused attention, in place of the keys under attention"},
    {"fitted.attention_backward_efficiency",
     TR_SHARE(AT(attention.flat_backward_efficiency), TR_OPTIONAL),
     "the same in the backward pass"},

    {"fitted.gemm.tiles", &tiles_key, AT(tiles), TR_UNITLESS,
     "32x64, 32x256, 64x64, 64x128, 128x32, 128x64, 128x128, 128x256", 1, 1 << 16,
     "the output tiles to choose from; calibration keeps them"},
    {"fitted.gemm.dispatch", TR_DELAY(AT(gemm.dispatch_s), "4 ns"),
     "handing out one block of the first wave"},
    {"fitted.gemm.wave", TR_DELAY(AT(gemm.wave_s), "0.5 us"), "turn-over between waves"},
    {"fitted.gemm.stage", TR_DELAY(AT(gemm.stage_s), "70 ns"),
     "least time of a pipeline stage, 128 bytes of k"},
    {"fitted.gemm.fill", TR_DELAY(AT(gemm.fill_s), "1 us"), "filling a deep load pipeline"},
    {"fitted.gemm.fill_bytes", TR_SIZE(AT(gemm.fill_bytes), "40 kB"),
     "a block's strip of X that pays half of fill"},
    {"fitted.gemm.math_overhead", TR_FACTOR(AT(gemm.math_overhead), "0.15"),
     "the cores reach peak / (1 + this)"},
    {"fitted.gemm.memory_overhead", TR_FACTOR(AT(gemm.memory_overhead), "0.15"),
     "the memory reaches bandwidth / (1 + this)"},
    {"fitted.gemm.idle_overhead", TR_FACTOR(AT(gemm.idle_overhead), "0.3"),
     "further slowdown of the memory, times the share of idle SMs"},
    {"fitted.gemm.store_bandwidth", TR_RATE(AT(gemm.store_bandwidth), "70 GB/s"),
     "one SM storing its finished tile"},
    {"fitted.gemm.l2_bandwidth", TR_RATE(AT(gemm.l2_bandwidth), "250 GB/s"),
     "one SM loading operands, multicast included"},
    {"fitted.gemm.l2_activation_share", TR_FACTOR(AT(gemm.l2_activation_share), "0.67"),
     "the inputs' size, over l2, at which half of X misses it"},
    {"fitted.gemm.l2_weight_share", TR_FACTOR(AT(gemm.l2_weight_share), "0.11"), "the same for W"},
    {"fitted.gemm.l2_output_share", TR_FACTOR(AT(gemm.l2_output_share), TR_OPTIONAL),
     "the size of all three matrices, over l2, at which half of Y leaves it; all does if not "
     "given"},
    {"fitted.gemm.tail_depth", &tr_quantity_key, AT(gemm.tail_depth), TR_UNITLESS, "5000", 1, 1e12,
     "the k at which half of the last wave's idle time is recovered"},
    {"fitted.gemm.split", TR_DELAY(AT(gemm.split_s), "2 us"), "split-K's reduction step"},
    {"fitted.gemm.split_bandwidth", TR_RATE(AT(gemm.split_bandwidth), "4 TB/s"),
     "writing and reading its partial sums"},
    {"fitted.gemm.throttle", TR_FACTOR(AT(gemm.throttle), "0.2"),
     "further math time of a long kernel, under the power limit"},
    {"fitted.gemm.burst", TR_DELAY(AT(gemm.burst_s), "2 ms"),
     "the kernel length at which half of throttle applies"},
    {"fitted.gemm.sustained_throttle", TR_FACTOR(AT(gemm.sustained_throttle), "0.15"),
     "further math time of any GEMM within a training step"},
    {"fitted.gemm.power_exponent", TR_FACTOR(AT(gemm.power_exponent), "0.6"),
     "throttled math takes (power.design / power.limit) to this power times as long"},

    {"fitted.cast.launch", TR_DELAY(AT(cast.launch_s), "2.5 us"),
     "starting a cast to a narrow type"},
    {"fitted.cast.efficiency", TR_SHARE(AT(cast.efficiency), "0.6"),
     "its rate over that of an element-wise kernel"},
    {"fitted.cast.maximum_launch", TR_DELAY(AT(cast.maximum_launch_s), "8 us"),
     "starting the kernels that find a whole tensor's maximum"},
    {"fitted.cast.maximum_passes", TR_FACTOR(AT(cast.maximum_passes), "2"),
     "how many times they read the tensor"},
    {"fitted.cast.fp8_overhead", TR_FACTOR(AT(cast.fp8_overhead), "0.1"),
     "further math time of a GEMM on scaled 8-bit operands"},
    {"fitted.cast.fp4_overhead", TR_FACTOR(AT(cast.fp4_overhead), "0.6"), "the same in fp4"},
    {"fitted.cast.block_overhead", TR_FACTOR(AT(cast.block_overhead), "0.25"),
     "and further still where the vector units apply blocks' scales"},
    {"fitted.cast.block_depth", TR_DELAY(AT(cast.block_depth_s), "1.5 ns"),
     "least time of a GEMM with blocks' scales, for each element of k"},

    ATTENTION_LOOP(forward, "0.75", "20", "80", "training's forward pass"),
    ATTENTION_LOOP(backward, "0.7", "65", "300", "the backward pass"),
    ATTENTION_LOOP(serving, "0.7", "18", "80", "a server's kernel"),
    {"fitted.attention.tail", TR_FACTOR(AT(attention.tail), "0.6"),
     "the SMs' idle time at the end, over the longest block"},
    {"fitted.attention.flash2_rate", TR_FACTOR(AT(attention.flash2_rate), "7"),
     "the most that FlashAttention-2's matrix instructions reach, over the fp32 peak"},
    {"fitted.attention.fp8_backward_share", TR_SHARE(AT(attention.fp8_backward_share), "0.5"),
     "share of the fp8 peak that the backward pass can use"},
    {"fitted.attention.serving_launch", TR_DELAY(AT(attention.serving_launch_s), "10 us"),
     "starting a server's kernels"},
    {"fitted.attention.cache_passes", TR_FACTOR(AT(attention.cache_passes), "1.5"),
     "how many times it moves the keys and values to write its cache"},
    {"fitted.attention.cache_token", TR_DELAY(AT(attention.cache_token_s), "0.6 ns"),
     "finding each token's place there"},

    {"fitted.experts.launch", TR_DELAY(AT(experts.launch_s), "9 us"),
     "starting the kernels that pick and sort the tokens' experts"},
    {"fitted.experts.choice", TR_DELAY(AT(experts.choice_s), "0.3 ns"),
     "picking and sorting one of them"},
    {"fitted.experts.column", TR_DELAY(AT(experts.column_s), "0.7 ns"),
     "the blocks that move a token walking along it, for each element of hidden"},
    {"fitted.experts.row_passes", TR_FACTOR(AT(experts.row_passes), "1.7"),
     "the traffic of the kernels on a rank's own rows, over the least"},
    {"fitted.experts.token_passes", TR_FACTOR(AT(experts.token_passes), "3"),
     "the same for the sum that writes every token of the group"},
    {"fitted.experts.math_overhead", TR_FACTOR(AT(experts.math_overhead), "0.3"),
     "a grouped GEMM reaches peak / (1 + this), and in a step no more than a plain one"},
    {"fitted.experts.narrow_overhead", TR_FACTOR(AT(experts.narrow_overhead), "0.3"),
     "the same in fp8 or fp4"},
    {"fitted.experts.memory_overhead", TR_FACTOR(AT(experts.memory_overhead), "0.02"),
     "its further time in memory, over a plain one's"},
    {"fitted.experts.wave", TR_DELAY(AT(experts.wave_s), "1.8 us"),
     "the blocks of each of its waves finding their experts and rows"},

    {"fitted.dispatch.handshake", TR_DELAY(AT(dispatch.handshake_s), "28 us"),
     "the ranks of a deduplicated exchange meeting, before and after"},
    {"fitted.dispatch.node", TR_DELAY(AT(dispatch.node_s), "4 us"), "more for each further node"},
    {"fitted.dispatch.copy", TR_DELAY(AT(dispatch.copy_s), "200 ns"),
     "one SM sending or taking one copy of a row"},
    {"fitted.dispatch.read_bandwidth", TR_RATE(AT(dispatch.read_bandwidth), "10 GB/s"),
     "one SM reading the rows that it sends"},
    {"fitted.dispatch.sum_bandwidth", TR_RATE(AT(dispatch.sum_bandwidth), "8 GB/s"),
     "one SM writing the sums of those that return"},
    {"fitted.dispatch.warp_bandwidth", TR_RATE(AT(dispatch.warp_bandwidth), "0.7 GB/s"),
     "one warp doing so, which bounds a small combine"},
    {"fitted.dispatch.link_efficiency", TR_SHARE(AT(dispatch.link_efficiency), "0.6"),
     "share of the links within a node that the kernel reaches"},

    {"fitted.overlap.decomposed_launch", TR_DELAY(AT(overlap.decomposed_launch_s), "10 us"),
     "the host setting up a schedule of separate copies and kernels"},
    {"fitted.overlap.host_call", TR_DELAY(AT(overlap.host_call_s), "8 us"),
     "the host queueing one kernel, copy or barrier"},
    {"fitted.overlap.fused_launch", TR_DELAY(AT(overlap.fused_launch_s), "20 us"),
     "the host setting up one kernel that computes and communicates"},
    {"fitted.overlap.fused_scatter_launch", TR_DELAY(AT(overlap.fused_scatter_launch_s), "250 us"),
     "the same for one that scatters its sums"},
    {"fitted.overlap.fused_overhead", TR_FACTOR(AT(overlap.fused_overhead), "0.03"),
     "such a kernel takes 1 + this times as long as a plain GEMM"},
    {"fitted.overlap.l2_reuse_share", TR_FACTOR(AT(overlap.l2_reuse_share), "0.5"),
     "the size of W, over l2, at which half of it is read again by each partial GEMM"},
    {"fitted.overlap.reread_overhead", TR_FACTOR(AT(overlap.reread_overhead), "0.6"),
     "reading it again reaches bandwidth / (1 + this)"},
    {"fitted.overlap.copy_latency", TR_DELAY(AT(overlap.copy_latency_s), "12 us"),
     "starting a copy engine, and raising its flag"},
    {"fitted.overlap.copy_efficiency", TR_SHARE(AT(overlap.copy_efficiency), "0.82"),
     "share of a link that a copy engine reaches"},
    {"fitted.overlap.store_latency", TR_DELAY(AT(overlap.store_latency_s), "0.83 us"),
     "a flag passing between kernels"},
    {"fitted.overlap.store_efficiency", TR_SHARE(AT(overlap.store_efficiency), "0.66"),
     "share of a link that a kernel reaches as it adds into a peer's memory"},
    {0},
};
