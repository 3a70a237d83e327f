/* One rank's trace, cut down to what is needed. Its events come in any order, so all are kept until
 * the file ends: 24 bytes for a kernel or an operator of interest, and 16 for a launch. What
 * repeats, such as names and shapes, is kept once. */
#pragma once

#include "model/base/map.h"
#include "sim/study/import/source.h"
#include "sim/study/import/trace/kernel_name.h"
#include "sim/study/import/trace/work.h"

/* What the runs of a kernel have in common. */
typedef struct {
  const char *name;
  tr_kernel_traits traits;
  bool is_copy; /* a memcpy or a memset */
  int device;
  int shape; /* the collective that it says it serves, or TR_NO_CALLER */
} tr_kernel_label;

typedef struct {
  tr_call_shape call;
  const char *group; /* of a collective: the same on all its ranks; or "" */
} tr_traced_shape;

enum { TR_NO_CALLER = -1, TR_UNLAUNCHED = -2, TR_REPLAYED = -3 };

typedef struct {
  int64_t start_ns;
  float duration_ns;
  union {
    uint32_t correlation; /* with its launch, until it is linked */
    int32_t step;         /* in which it was launched, or -1 */
  };
  int32_t caller; /* the innermost operator of interest, or one of the three above */
  unsigned label : 31;
  unsigned beside_traffic : 1;
} tr_traced_kernel;

typedef struct {
  int64_t start_ns;
  uint32_t correlation;
  unsigned thread : 30;
  unsigned is_graph : 1;
} tr_traced_launch;

typedef struct {
  int64_t start_ns;
  float duration_ns;
  int32_t sequence; /* which a backward operator shares with its forward one */
  int32_t shape;
  unsigned thread : 30;
  unsigned is_nested : 1;
  unsigned is_wrapper : 1; /* of an operator that does the same work */
} tr_traced_operator;

_Static_assert(sizeof(tr_traced_kernel) == 24 && sizeof(tr_traced_operator) == 24 &&
                   sizeof(tr_traced_launch) == 16,
               "a trace holds millions of these");

typedef struct {
  int64_t start_ns, end_ns; /* on the host */
  int64_t kernels;
} tr_traced_step;

typedef struct {
  tr_arena *arena;
  /* These three are on the heap, where they can grow without leaving copies behind. */
  TR_LIST(tr_traced_kernel) kernels;
  TR_LIST(tr_traced_launch) launches;
  TR_LIST(tr_traced_operator) operators;
  TR_LIST(tr_kernel_label) labels;
  TR_LIST(tr_traced_shape) shapes;
  TR_LIST(tr_traced_step) steps;
  tr_map label_index, shape_index, thread_index;
  int rank, world;  /* -1 and 0 if the trace does not say */
  const char *chip; /* or "" */
} tr_recording;

/* Fills a recording that is zero but for its arena. Free it even if this fails. */
bool tr_read_recording(tr_source *source, tr_recording *recording, tr_error *error);
void tr_free_recording(tr_recording *recording);

/* The index of the shape, which is added if it is new. */
int tr_shape_index(tr_recording *recording, const tr_call_shape *call, const char *group);

/* Gives each kernel its caller and its step, and each backward operator its work. The kernels are
 * then in the order in which they started, and the launches are gone. */
void tr_link_callers(tr_recording *recording);

static inline const tr_kernel_label *tr_label_of(const tr_recording *recording,
                                                 const tr_traced_kernel *kernel) {
  return &recording->labels.items[kernel->label];
}

static inline const tr_call_shape *tr_shape_of(const tr_recording *recording,
                                               const tr_traced_operator *op) {
  return &recording->shapes.items[op->shape].call;
}

/* By its caller, where that does one thing; else by its name. */
tr_kernel_class tr_class_of(const tr_recording *recording, const tr_traced_kernel *kernel);
