/* How a plan's messages travel, and what starting the plan involves. Both are descriptions:
 * model/cost puts the prices on them. */
#pragma once

#include <stdbool.h>

typedef enum {
  TR_BY_LIBRARY,     /* a kernel of the communication library, with one of its protocols */
  TR_BY_COPY_ENGINE, /* a peer copy that takes no core */
  TR_BY_KERNEL,      /* stores into the peer's memory from a running compute kernel */
} tr_carrier;

/* How a library's messages follow each other, which decides the latencies that it can hide. */
typedef enum {
  TR_ONE_BY_ONE,     /* each waits its own hop's latency */
  TR_ROUND_A_RING,   /* every rank passes on what it has just received */
  TR_ALONG_A_CHAIN,  /* a stream's steps are segments that follow each other over one edge */
  TR_THROUGH_A_TREE, /* the same, but a hop passes on only whole chunks */
  TR_AGGREGATED,     /* each carries the blocks of several ranks */
} tr_succession;

typedef struct {
  tr_carrier carrier;
  int protocol;        /* an index into the library's protocols; 0 if it has none */
  int lanes;           /* messages that a rank sends at once: rings or peers; 0 counts as 1 */
  int ranks;           /* of the group */
  bool point_to_point; /* all_to_all and sendrecv, which the library runs on fewer channels */
  bool in_switch;      /* through the switch's reduction and multicast */
  tr_succession succession;
  int level;          /* the outermost that the group crosses */
  int ranks_per_node; /* of the group's ranks; 0 counts as 1 */

  /* What a library kernel's start-up depends on. */
  double bytes;       /* the collective's size, as nccl-tests counts it */
  double piece_bytes; /* of a typical message */
  double own_bytes;   /* the rank's own shard, which the kernel copies locally */
  bool reduces;

  int host_calls; /* the kernels, copies and barriers that the host queues for an overlap schedule
                   */
} tr_transport;

typedef enum {
  TR_LAUNCH_NOTHING,    /* the plan only arranges its parts */
  TR_LAUNCH_COLLECTIVE, /* a library kernel, which holds some cores until the plan ends */
  TR_LAUNCH_DECOMPOSED, /* the host queues the copies and kernels of an overlap schedule */
  TR_LAUNCH_FUSED,      /* the host sets up one kernel that both computes and communicates */
} tr_launch;
