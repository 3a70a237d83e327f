#include "model/cost/message_cost.h"

#include "model/cost/library_cost.h"

#include <math.h>

/* Across a network it is the card that moves the data, whoever asks for it. */
static tr_message_cost gpu_message(const tr_gpu *gpu, const tr_level *level, tr_carrier carrier,
                                   double bytes) {
  const tr_overlap_fit *fit = &gpu->overlap;
  bool copies = carrier == TR_BY_COPY_ENGINE;
  double efficiency = copies ? fit->copy_efficiency : fit->store_efficiency;
  bool capped = copies && gpu->copy_engine_bandwidth > 0;
  return (tr_message_cost){copies ? fit->copy_latency_s : fit->store_latency_s,
                           bytes / (level->network ? level->fitted.efficiency : efficiency),
                           capped ? gpu->copy_engine_bandwidth : INFINITY};
}

static tr_message_cost own_cost(const tr_machine *machine, const tr_transport *transport,
                                tr_message message) {
  const tr_level *level = &machine->levels[message.level];
  tr_message_cost cost = {0, message.bytes, INFINITY};
  if (transport->carrier != TR_BY_LIBRARY && machine->chip.kind == TR_CHIP_GPU)
    cost = gpu_message(&machine->chip.gpu, level, transport->carrier, message.bytes);
  else if (machine->library.protocol_count)
    return tr_library_message(machine, transport, message);
  cost.latency_s += level->latency_s * message.hops;
  return cost;
}

tr_message_cost tr_cost_message(const tr_machine *machine, const tr_transport *transport,
                                tr_message message) {
  tr_message_cost cost = own_cost(machine, transport, message);
  cost.wire_bytes *= 1 + machine->chip.pace.traffic;
  return cost;
}

static double host_s(const tr_overlap_fit *fit, tr_launch launch, const tr_transport *transport) {
  double set_up_s = launch == TR_LAUNCH_DECOMPOSED ? fit->decomposed_launch_s
                    : transport->reduces           ? fit->fused_scatter_launch_s
                                                   : fit->fused_launch_s;
  return set_up_s + fit->host_call_s * transport->host_calls;
}

tr_launch_cost tr_cost_launch(const tr_machine *machine, tr_launch launch,
                              const tr_transport *transport) {
  if (launch == TR_LAUNCH_COLLECTIVE && machine->library.protocol_count)
    return tr_library_launch(machine, transport);
  bool on_gpu = machine->chip.kind == TR_CHIP_GPU;
  bool by_host = launch == TR_LAUNCH_DECOMPOSED || launch == TR_LAUNCH_FUSED;
  return (tr_launch_cost){on_gpu && by_host ? host_s(&machine->chip.gpu.overlap, launch, transport)
                                            : 0};
}
