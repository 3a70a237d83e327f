/* Measurement files: CSV whose columns are fields and what was measured. docs/measurements.md
 * describes them. */
#pragma once

#include "sim/study/catalog.h"
#include "sim/study/measure/columns.h"
#include "sim/study/store/schema.h"

enum { TR_MAX_MEASUREMENTS = 100000 };

typedef struct {
  tr_arena *arena; /* holds it and its rows */
  tr_csv table;
  tr_measured_column *columns;
  const char *name;   /* without its folder */
  const char *digest; /* of its times, in any order: recognises the data under another name */
} tr_measurement_file;

typedef enum {
  TR_OUTCOME_OK,
  TR_OUTCOME_OOM,        /* the run did not fit, and has no time */
  TR_OUTCOME_OVERLAPPED, /* a collective ran beside the kernel, so its time is not the op's own */
} tr_outcome;

typedef struct {
  const tr_measurement_file *file;
  tr_csv_row source;
  tr_question question;
  tr_value measured[TR_MEASURED_COUNT]; /* tr_measured_fields, time_us first, as reals */
  TR_LIST(tr_setting) settings; /* of its machine: its own, then those that it is attached with */
  int64_t peak_memory_bytes;    /* what the allocator handed out; 0 if not measured */
  int64_t reserved_bytes;       /* what it held; likewise */
  tr_outcome outcome;
} tr_measurement;

typedef struct {
  TR_LIST(tr_measurement *) rows;
  TR_LIST(tr_measurement *) untimed; /* may still tell of memory */
  TR_LIST(const char *) notes;       /* for the user: the columns and rows that were not used */
} tr_measurements;

/* Appends a file's rows. If `timed`, the file needs a time column, and a row without a time goes to
 * `untimed`; if not, nothing that was measured is read. */
bool tr_read_measurements(tr_arena *arena, const char *path, bool timed, tr_measurements *all,
                          tr_error *error);

/* The same of a file's text, with whatever was measured; no row needs a time. */
bool tr_parse_measurements(tr_arena *arena, const char *path, const char *text,
                           tr_measurements *all, tr_error *error);

/* Loads the machine and the files that a row names. `machine`, if not NULL, overrides its own, and
 * so does each setting. */
bool tr_attach_measurement(tr_catalog *catalog, tr_measurement *row, const char *machine,
                           const tr_setting *settings, int count, tr_error *error);

/* A cell as tr_csv_number gives it, if its column holds numbers; else as typed. */
const char *tr_plain_cell(tr_arena *arena, const tr_measurement *row, int index, tr_error *error);

/* Puts the row's file and line before the error's message. False. */
bool tr_error_in(const tr_measurement *row, tr_error *error);

static inline double tr_measured_us(const tr_measurement *row) {
  return row->measured[0].real;
}
