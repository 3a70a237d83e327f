/* The parameters of the communication library. library.c and machine.c explain each, and
 * docs/networks.md gives the formulas that they enter. */
#pragma once

/* As in NCCL: the two low-latency protocols send flags among the data, and so need no fence. */
typedef enum { TR_SIMPLE, TR_LL, TR_LL128, TR_MAX_PROTOCOLS } tr_protocol_kind;

typedef struct {
  const char *name; /* such as "ll128" */
  tr_protocol_kind kind;
} tr_protocol;

typedef struct {
  double launch_s, launch_ramp_s;
  double simple_launch_s, simple_hop_s;
  double ll_efficiency;
  double ll128_launch_s, ll128_efficiency;
  double gather_copy, reduce_copy;
  double p2p_launch_s, p2p_peer_s, p2p_turn_s, p2p_batch_s, p2p_staging_s, p2p_fill_s, p2p_copy,
      p2p_channels;
} tr_library_fit;

/* What the library achieves on one level of the fabric. */
typedef struct {
  double handshake_s;
  double efficiency, p2p_efficiency;
  double switch_launch_s, switch_fill_s, switch_efficiency; /* on a switch that reduces */

  /* On a network. */
  double gap_s, staging_s, simple_latency_s, crowding;
  double tree_efficiency, tree_chunk_bytes, nvls_chunk_bytes;
  double pat_efficiency, pat_block_s;
  double p2p_gap_s, p2p_cap, shared_p2p_cap;
} tr_level_fit;

typedef struct {
  int rings;          /* 0 if the machine gives none */
  int sms;            /* that a large collective holds */
  int protocol_count; /* 0 on a machine without a library: messages then cost only their links */
  tr_protocol protocols[TR_MAX_PROTOCOLS]; /* in the order of their kinds */
  bool pipelines;                          /* it keeps several steps of an edge in flight */
  bool pat, nvls_tree;                     /* `auto` may choose these */
  bool nccl_tuning; /* it does so by NCCL's model, and not by the least estimate */
  tr_library_fit fitted;
} tr_library;
