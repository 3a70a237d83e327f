/* tilerank's C API: load a machine, ask a question, read the answer; explore, predict and sweep.
 * tilerank/schedule.h lets you add a schedule of your own.
 *
 * Handles are opaque, and each has a function that frees it and takes NULL too. The others refuse a
 * NULL handle, or give NAN or NULL for it. Strings are copied on the way in. The library has no
 * global state: any number of threads may use a handle at once through functions that take it as
 * const. Numbers are read and written with a decimal point, whatever the program's locale. */
#pragma once

#include "tilerank/error.h"

#include <stdint.h>

/* Such as "0.1.0". */
TR_PUBLIC const char *tr_version(void);

/* ---- Machines */

typedef struct tr_machine tr_machine;

/* `source` is a name from `tilerank machines`, or the path of a machine file. `settings` is NULL,
 * or a list that NULL ends of changes as --set takes them: "fabric.0.bandwidth=200 GB/s". */
TR_PUBLIC tr_machine *tr_open_machine(const char *source, const char *const *settings,
                                      tr_error *error);
TR_PUBLIC void tr_close_machine(tr_machine *machine);

/* ---- Fields */

typedef enum { TR_WHOLE_NUMBER, TR_REAL_NUMBER, TR_TRUTH_VALUE, TR_TEXT_VALUE } tr_value_kind;

/* The texts last as long as the program. */
typedef struct {
  const char *name, *help;
  tr_value_kind kind;
  const char *unit;           /* of the number in an answer, such as "us" or "bytes"; or NULL */
  const char *const *choices; /* the values of an enumerated text, then NULL; else NULL */
  const char *preset;         /* the op's default, as it would be typed; or NULL */
  bool is_required;           /* by the op */
  bool is_answer;             /* a column of answers, which cannot be asked */
} tr_field_info;

/* The name of an op, counting from 0; NULL beyond the last. */
TR_PUBLIC const char *tr_op_name(int index);

/* Describes one of the fields that `op` takes, counting from 0; with no op, one of all the fields
 * and columns. False beyond the last, and for an unknown op. */
TR_PUBLIC bool tr_describe_field(const char *op, int index, tr_field_info *info);

/* ---- Questions */

typedef struct tr_query tr_query;

/* `op` is one of those that `tilerank sim --help` lists, such as "ag_matmul". */
TR_PUBLIC tr_query *tr_query_new(const char *op, tr_error *error);
TR_PUBLIC void tr_query_free(tr_query *query);

/* Gives a field its value as it would be typed, such as "bytes" and "64MiB", in place of any that
 * it had. NULL returns it to its default. A file that it names is read when the query is asked. */
TR_PUBLIC bool tr_query_set(tr_query *query, const char *field, const char *value, tr_error *error);
TR_PUBLIC bool tr_query_set_integer(tr_query *query, const char *field, int64_t value,
                                    tr_error *error);

/* ---- Answers */

typedef struct tr_result tr_result;

/* A flag for tr_query_ask: also run the schedule on real numbers and look for races. A fault is
 * an error that names the rank and the data. */
enum { TR_VERIFY = 1 };

/* `flags` is 0 or TR_VERIFY. The result outlives the query and the machine. The machine keeps
 * what one question works out for the next, until it is closed. */
TR_PUBLIC tr_result *tr_query_ask(const tr_query *query, const tr_machine *machine, unsigned flags,
                                  tr_error *error);
TR_PUBLIC void tr_result_free(tr_result *result);

/* The value of a field or column, such as "time_us"; a boolean is 0 or 1. NAN if the answer has no
 * number of that name. */
TR_PUBLIC double tr_result_number(const tr_result *result, const char *field);

/* Any field or column as text, such as "chosen_schedule"; NULL if the answer has none. */
TR_PUBLIC const char *tr_result_text(const tr_result *result, const char *field);

/* The whole answer, alternatives and notes included, as `tilerank sim --json` prints it. */
TR_PUBLIC const char *tr_result_json(const tr_result *result);

/* ---- Stopping long work */

typedef struct tr_stop tr_stop;

TR_PUBLIC tr_stop *tr_stop_new(void); /* NULL if memory has run out */
TR_PUBLIC void tr_stop_free(tr_stop *stop);

/* From any thread, or a signal handler. A call that was given this handle finishes the questions
 * in hand, and fails with TR_FAILED and "interrupted". A sweep keeps its rows. */
TR_PUBLIC void tr_stop_request(tr_stop *stop);

/* ---- The best layout */

/* As the flags of `tilerank explore`. Each but `machines` may be zero or NULL. */
typedef struct {
  const char *machines;        /* one, or a list such as "h200-sxm,b200-sxm" */
  const char *ranks, *prices;  /* lists in place of the query's: "512,1024"; "h200-sxm=2.5,..." */
  const char *const *settings; /* as tr_open_machine takes them; each value may be a list */
  int top;
  bool exhaustive;
  const char *database;
  const tr_stop *stop;
  int threads; /* 0 for one on each core */
} tr_explore_request;

/* Searches the layouts that a query for a step leaves open. The result's JSON is what
 * `tilerank explore --json` prints; its fields are those of the fastest layout that fits. */
TR_PUBLIC tr_result *tr_query_explore(const tr_query *query, const tr_explore_request *request,
                                      tr_error *error);

/* ---- Predictions */

/* Predicts each row of a CSV file as `tilerank predict` does. `machine` and `settings`, as
 * tr_open_machine takes them, override the file's; they and `stop` may be NULL. The result has only
 * JSON: `rows`, each with the columns that `predict` adds, and `notes`. */
TR_PUBLIC tr_result *tr_predict_file(const char *path, const char *machine,
                                     const char *const *settings, const tr_stop *stop,
                                     tr_error *error);

/* ---- Sweeps */

typedef struct {
  int64_t answered, infeasible; /* new rows */
  int64_t known;                /* points that the database held already */
} tr_sweep_counts;

/* Runs a sweep file, or a built-in study, into an SQLite database as `tilerank sweep` does.
 * `counts` may be NULL. */
TR_PUBLIC bool tr_run_sweep(const char *source, const char *database, int threads,
                            tr_sweep_counts *counts, tr_error *error);

typedef struct {
  const char *source; /* a sweep file or a study; with `text`, only its name in messages */
  const char *text;   /* what a sweep file would hold, or NULL */
  const char *database;
  int threads;
  const tr_stop *stop; /* or NULL */
} tr_sweep_request;

/* The same with more choices. The result has only JSON: the counts, and `notes`. */
TR_PUBLIC tr_result *tr_request_sweep(const tr_sweep_request *request, tr_error *error);
