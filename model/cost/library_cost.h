/* The messages and launches of a communication library such as NCCL; docs/networks.md has the
 * formulas. Whatever a hop costs is paid by its message, and a launch holds only what is paid once.
 * The machine's library must have protocols. */
#pragma once

#include "model/cost/message_cost.h"

tr_message_cost tr_library_message(const tr_machine *machine, const tr_transport *transport,
                                   tr_message message);

tr_launch_cost tr_library_launch(const tr_machine *machine, const tr_transport *transport);
