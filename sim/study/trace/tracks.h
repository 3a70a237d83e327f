/* Sorts a trace's spans into tracks and lanes, and keeps it within a size. */
#pragma once

#include "sim/engine/trace.h"

typedef struct {
  const tr_span *span;
  int lane; /* the spans of one lane never overlap */
} tr_placed_span;

typedef struct {
  int rank;
  const char *name;
  int lanes;
  TR_LIST(tr_placed_span) spans; /* by start time */
} tr_track;

typedef struct {
  TR_LIST(tr_track *) tracks; /* by rank; passes, kernels, traffic; then by name */
  int64_t end_ps;
  TR_LIST(const char *) notes; /* what was folded or left out */
} tr_tracks;

typedef struct {
  int64_t tracks, spans;
  bool one_stage; /* of a training step's ranks, all but one show only their passes */
} tr_track_limits;

/* Beyond the limits, the ranks with the most time on the critical path are kept, each one whole,
 * and of the others only their passes. Only a rank that is too large by itself is cut. */
tr_tracks tr_lay_out_tracks(tr_arena *arena, const tr_trace *trace, tr_track_limits most);
