#include "model/machine/software.h"

#include "model/machine/key.h"

#define AT(member) offsetof(tr_software, member)
#define SLOWDOWN(member) &tr_quantity_key, AT(member), TR_UNITLESS, "1", 0.2, 20

const tr_key tr_software_keys[] = {
    {"fitted.slowdown", SLOWDOWN(slowdown), "all kernels and traffic take this many times as long"},
    {"fitted.gemm_slowdown", SLOWDOWN(gemm_slowdown), "and GEMMs this many again"},
    {"fitted.attention_slowdown", SLOWDOWN(attention_slowdown), "the same for fused attention"},
    {"fitted.stream_slowdown", SLOWDOWN(stream_slowdown),
     "the same for kernels that are bound by memory"},
    {"fitted.traffic_slowdown", SLOWDOWN(traffic_slowdown), "the same for traffic between ranks"},
    {"fitted.host_launch", TR_DELAY(AT(host_launch_s), "0 us"),
     "the host's time for each kernel or collective that it launches"},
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
