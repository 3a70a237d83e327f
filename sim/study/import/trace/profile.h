/* The traces of one job, on one rank or many, summed up. Each is dropped once it has been added. */
#pragma once

#include "sim/study/import/trace/activity.h"

/* The calls that did one piece of work. */
typedef struct {
  tr_work work;
  bool beside_traffic; /* such calls are slower, and so are kept apart */
  int64_t calls;       /* on all ranks */
  double total_us, least_us;
  const char *kernel; /* of the first call */
} tr_profile_entry;

/* The kernels that have no row, for one reason. */
typedef struct {
  int64_t kernels;
  double total_us;
  tr_map by_name;      /* to their time */
  const char *longest; /* the name with the most */
  double longest_us;
} tr_omitted;

typedef struct tr_profile {
  tr_arena *arena;
  int group_ranks;    /* of collectives whose group the trace does not give; or 0 */
  int ranks_per_node; /* or 0 */
  TR_LIST(tr_profile_entry *) entries; /* in the order in which they first ran */
  TR_LIST(tr_activity) ranks;
  TR_LIST(struct tr_traced_group *) groups;
  tr_omitted omitted[TR_OMISSION_COUNT];
  double kernel_us; /* of all kernels */
  const char *chip; /* or "" */
  int world;        /* or 0 */
  bool assumes_mask;
  tr_map entry_index, group_index;
} tr_profile;

tr_profile *tr_profile_new(tr_arena *arena, int group_ranks, int ranks_per_node);

/* The error leaves naming the file to the caller. */
bool tr_add_trace(tr_profile *profile, tr_source *source, tr_error *error);

/* After the last trace: works out who waited for whom, and tells the user what has no row. */
void tr_finish_profile(tr_profile *profile);

/* The mean of a kernel's calls. A collective lasts until its last rank has come, so its least. */
double tr_entry_us(const tr_profile_entry *entry);

/* The entry as a row of a measurement file. */
tr_node *tr_entry_cells(const tr_profile *profile, const tr_profile_entry *entry);

/* ---- Shared by the files of this folder */

/* Adds a linked recording's calls to the entries, and its other kernels to what is omitted. */
void tr_tally_calls(tr_profile *profile, const tr_recording *recording);

/* Matches its collectives with those of the ranks before it; its activity is the latest. */
void tr_match_collectives(tr_profile *profile, const tr_recording *recording);
void tr_attribute_waiting(tr_profile *profile);

/* The collective that a kernel serves, or NULL. */
const tr_traced_shape *tr_collective_of(const tr_recording *recording,
                                        const tr_traced_kernel *kernel);
