/* Writing answers to a results database; docs/database.md gives the schema.
 *
 * A question is stored once: storing it again changes nothing. Rows gather in a transaction until
 * tr_store_commit, and other writers wait meanwhile, so work the answers out first.
 * A store belongs to one thread at a time. */
#pragma once

#include "sim/ops/question/ask.h"
#include "sim/study/store/key.h"
#include "sim/study/store/variant.h"

typedef struct tr_store tr_store;

/* Creates the file if it is missing or empty. One that is not ours, or is of a newer format, is
 * refused untouched. */
tr_store *tr_store_open(tr_arena *arena, const char *path, tr_error *error);
bool tr_store_commit(tr_store *store, tr_error *error);

/* Drops what was not committed. Takes NULL too. */
void tr_store_close(tr_store *store);

typedef struct {
  const tr_question *question; /* as the catalog attached it, completed or not */
  const tr_setting *settings;  /* those that made the question's machine */
  int setting_count;
  const tr_row *answer; /* NULL if the question is infeasible */
  const char *reason;   /* why it is */
  /* NULL, or a measurement: time_us, and any of compute_us, exposed_comm_us, bubble_us and
   * peak_memory_bytes. Every measurement is kept, but only once however often a file is stored. */
  const tr_row *measured;
} tr_record;

/* Knows a machine by its address, so keep each unchanged until the store is closed. */
bool tr_store_add(tr_store *store, const tr_record *record, tr_error *error);

typedef TR_LIST(const char *) tr_notes;

/* What the user should hear of the rows added so far: that they stand beside rows from another
 * revision of their machine, of their input file or of the program. Also after closing. */
tr_notes tr_store_notes(const tr_store *store);

/* ---- The steps of tr_store_add, for a sweep, which spreads them over threads. */

/* As tr_database_start_log. */
bool tr_store_start_log(tr_store *store, tr_error *error);

/* Has a guard of its own, so any thread may take its turn at it. */
bool tr_store_machine(tr_store *store, const tr_variant *variant, int64_t *id, tr_error *error);

/* Notes it if older rows name the same model, matrix or pattern file with another content. */
bool tr_store_check_input(tr_store *store, const tr_row *attached, tr_error *error);

/* These three allocate nothing from the arena, so any thread may take its turn at them.
 * `reason` is NULL unless the row is infeasible. */
bool tr_store_is_empty(tr_store *store, bool *empty, tr_error *error);
bool tr_store_has(tr_store *store, tr_row_key key, bool *has, tr_error *error);
bool tr_store_put(tr_store *store, tr_row_key key, const tr_row *row, const char *reason,
                  bool *added, tr_error *error);

/* One of `count` parts of a sweep, from 0. The whole is {0, 1}. */
typedef struct {
  int index, count;
} tr_shard;

typedef struct {
  const char *name, *text; /* of the sweep file */
  uint64_t digest;         /* of its points, machines and input files */
  tr_shard shard;
} tr_sweep_source;

/* The rows that follow come from this sweep. */
bool tr_store_begin_sweep(tr_store *store, const tr_sweep_source *source, tr_error *error);

/* Records that every point of the shard is stored. */
bool tr_store_finish_sweep(tr_store *store, tr_error *error);
