/* A machine: one kind of chip, the fabric between the chips, and the software that drives them.
 * Quantities are in seconds, bytes, bytes a second and FLOP a second. */
#pragma once

#include "model/base/dtype.h"
#include "model/base/node.h"
#include "model/machine/gpu.h"
#include "model/machine/ipu.h"
#include "model/machine/library.h"

enum { TR_MAX_LEVELS = 4, TR_MAX_DIMS = 3, TR_MAX_RANKS = 1 << 20 };
enum { TR_MAX_WIRED_MEMBERS = 1024, TR_MAX_CABLES = 1 << 16 }; /* of a full mesh or a list */

typedef enum {
  TR_CHIP_IDEAL, /* a bare roofline */
  TR_CHIP_GPU,   /* cores that share a memory and run tiles in waves; also a TPU or an Ascend */
  TR_CHIP_IPU,   /* tiles with their own memory */
} tr_chip_kind;

/* The further time that a training stack's kernels and messages take, as a share. No machine file
 * holds it: a step sets it on a copy of the machine. */
typedef struct {
  double gemm, grouped_gemm, attention, stream, cast, update, traffic;
} tr_pace;

typedef struct {
  tr_chip_kind kind;
  double peak_flops[TR_DTYPE_COUNT]; /* 0 for a type that the chip lacks */
  double memory_bytes;
  double memory_bandwidth;
  double reserve_bytes; /* of the memory: the runtime's own, and fragmentation */
  tr_gpu gpu;           /* for TR_CHIP_GPU */
  tr_ipu ipu;           /* for TR_CHIP_IPU */
  tr_pace pace;
} tr_chip;

typedef enum { TR_SWITCH, TR_FULL_MESH, TR_RING, TR_TORUS, TR_LADDER, TR_LINKS } tr_topology;

extern const char *const tr_chip_kind_names[], *const tr_topology_names[]; /* each then NULL */

/* One duplex link of an explicit list. */
typedef struct {
  int a, b;         /* members of the level */
  double bandwidth; /* of one direction; 0 takes the level's */
} tr_cable;

/* A level joins `size` members of the level below; the innermost joins chips. */
typedef struct {
  const char *name; /* NULL if the file gives none */
  tr_topology topology;
  int size;
  double bandwidth; /* one direction of a rank's port on a switch, else of one link */
  double latency_s; /* for each hop; crossing a switch is one hop */
  bool network;     /* reached through network cards, not by loads and stores */

  int ranks_per_port;      /* switch: neighbouring ranks that share a port; at least 1 */
  double oversubscription; /* switch: a member's ports over its uplink; at least 1 */
  bool reduces;            /* switch: it can sum and multicast */
  int host_size;           /* switch: chips in each host, where it is a rack of them; else 0 */

  int dim_count; /* torus */
  int dims[TR_MAX_DIMS];
  bool wrap[TR_MAX_DIMS]; /* a ladder reads wrap[0]: are its ends joined? */
  double rung_bandwidth;  /* ladder: between members 2i and 2i + 1; 0 takes the level's */

  TR_LIST(tr_cable) cables; /* links */

  tr_level_fit fitted; /* on a machine with a library */
} tr_level;

typedef struct tr_machine {
  const char *name;
  const char *description; /* or NULL */
  tr_chip chip;
  int level_count;
  tr_level levels[TR_MAX_LEVELS]; /* innermost first */
  tr_library library;
  const tr_node *sources;           /* a map from a path, or the start of some, to its source */
  const tr_node *calibration;       /* what was fitted to which measurements, or NULL */
  TR_LIST(const char *) overridden; /* the paths, by level index, that --set has changed */
} tr_machine;
