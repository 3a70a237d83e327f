#include "model/machine/software.h"

#include "model/machine/key.h"

#include <assert.h>
#include <math.h>

#define AT(member) offsetof(tr_software, member)
#define SLOWDOWN(member) &tr_quantity_key, AT(member), TR_UNITLESS, "1", 0.2, 20

#define SWITCH(member, fallback) &tr_bool_key, AT(member), TR_UNITLESS, fallback

const tr_key tr_software_keys[] = {
    {"fused.projections", SWITCH(joins_projections, "true"),
     .help = "q, k and v are one GEMM, and so are the MLP's gate and up"},
    {"fused.norm", SWITCH(fuses_norm, "true"), .help = "a norm is one kernel"},
    {"fused.rotary", SWITCH(fuses_rotary, "true"), .help = "so is the rotary embedding"},
    {"fused.activation", SWITCH(fuses_activation, "true"), .help = "and a gated activation"},
    {"fused.loss", SWITCH(fuses_loss, "false"),
     .help = "the loss keeps no fp32 copy of the logits"},
    {"fused.casts", SWITCH(fuses_casts, "false"),
     .help = "the kernel that writes a GEMM's operand also casts it to fp8"},
    {"fused.weight_gradient", SWITCH(fuses_weight_gradient, "true"),
     .help = "a GEMM adds to the gradient, and a 16-bit stand-in is kept for each shape of weight"},
    {"attention.flash2", SWITCH(has_only_flash2, "false"),
     .help = "its fused attention is FlashAttention-2 on every chip"},
    {"experts.launched_singly", SWITCH(launches_each_expert, "false"),
     .help = "the host launches a GEMM for each expert"},
    {"weights.fp32", SWITCH(fp32_weights, "false"),
     .help = "weights and gradients are held in fp32, with no lasting 16-bit copy"},
    {"weights.cached_in_fp8", SWITCH(caches_narrow_weights, "true"),
     .help = "they are cast to fp8 once a step and kept, not in every pass"},
    {"weights.vocab_multiple", TR_INTEGER(AT(vocab_multiple), "1", 1, 1 << 16),
     "each rank's part of the vocabulary is padded to a multiple of this"},
    {"sharding.bucket", &tr_quantity_key, AT(bucket_parameters), TR_UNITLESS, "40e6", 1, 1e12,
     "the least parameters whose gradients travel together"},
    {"sharding.prefetch", TR_INTEGER(AT(prefetch), "1", 0, 1),
     "buckets that are gathered ahead of the one in use"},
    {"pipeline.reshards", SWITCH(reshards_in_pipeline, "true"),
     .help = "a stage under zero 3 frees and sums its buckets in every pass"},
    {"pipeline.overlaps_gradients", SWITCH(overlaps_in_pipeline, "true"),
     .help = "a stage can sum gradients beside its passes"},
    {"pipeline.sends_whole", SWITCH(sends_whole, "true"),
     .help = "every rank sends all the activations that it holds, not its share of them"},
    {"pipeline.sends_block", SWITCH(sends_block, "true"),
     .help = "a stage with one chunk waits for its own sends"},

    {"fitted.slowdown", SLOWDOWN(slowdown), "all kernels and traffic take this many times as long"},
    {"fitted.gemm_slowdown", SLOWDOWN(gemm_slowdown), "and GEMMs this many again"},
    {"fitted.experts_slowdown", SLOWDOWN(experts_slowdown),
     "and the experts' grouped GEMMs this many more than others"},
    {"fitted.attention_slowdown", SLOWDOWN(attention_slowdown),
     "fused attention takes this many times as long as the overall rate says"},
    {"fitted.stream_slowdown", SLOWDOWN(stream_slowdown),
     "the same for the layers' kernels that are bound by memory"},
    {"fitted.cast_slowdown", SLOWDOWN(cast_slowdown), "the same for casts to fp8 and fp4"},
    {"fitted.traffic_slowdown", SLOWDOWN(traffic_slowdown), "the same for traffic between ranks"},
    {"fitted.context_imbalance", &tr_quantity_key, AT(context_imbalance), TR_UNITLESS, "0", 0, 1,
     "0 if the ranks of a context group share the causal mask evenly, 1 if each has one run of "
     "tokens"},
    {"fitted.host_launch", TR_DELAY(AT(host_launch_s), "0 us"),
     "the host's time for each kernel or collective that it launches"},
    {"fitted.host_message", TR_DELAY(AT(host_message_s), "0 us"),
     "and for each message from another stage, while the device waits"},
    {"fitted.jitter", TR_FACTOR(AT(jitter), "0"),
     "the standard deviation of a chip's pace; a step waits for the slowest chip"},
    {"fitted.allocator.share", TR_FACTOR(AT(allocator_share), "0"),
     "what the allocator holds idle, as a share of the activations and buffers"},
    {"fitted.allocator.bytes", &tr_quantity_key, AT(allocator_bytes), TR_IN_BYTES, "0 B", 0, 1e12,
     "and besides that"},
    {"fitted.allocator.margin", TR_FACTOR(AT(memory_margin), "0.05"),
     "a verdict is tight if this share more or less of the reserved memory would turn it"},
    {0},
};

/* The slowest of n chips lies about sqrt(2 ln n) standard deviations above the mean. An update is a
 * few long kernels, which a stack does not slow as it does its layers' short ones. */
tr_pace tr_pace_under(const tr_software *software, int ranks) {
  assert(ranks >= 1);
  double kernels = software->slowdown * (1 + software->jitter * sqrt(2 * log(ranks)));
  double gemm = kernels * software->gemm_slowdown;
  return (tr_pace){
      .gemm = gemm - 1,
      .grouped_gemm = gemm * software->experts_slowdown - 1,
      .attention = kernels * software->attention_slowdown - 1,
      .stream = kernels * software->stream_slowdown - 1,
      .cast = kernels * software->cast_slowdown - 1,
      .update = kernels * fmin(software->stream_slowdown, 1) - 1,
      .traffic = software->slowdown * software->traffic_slowdown - 1,
  };
}
