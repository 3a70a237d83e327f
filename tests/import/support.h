/* Made-up logs and traces, and the rows that `import` gives for them. */
#pragma once

#include "model/base/concat.h"
#include "model/base/text.h"
#include "tests/support/support.h"

typedef struct {
  int count;
  const char **rows; /* each as " column=value ... ", without its blank cells */
  const char *notices;
} imported_rows;

/* `tilerank import ARGUMENTS`, which must succeed. */
imported_rows import(const char *arguments);

/* The row of a file that gives just one. */
const char *import_row(const char *name, const char *text, const char *arguments);

/* `cells` is "column=value ...". "column=" asks for a blank. */
void assert_cells(const char *row, const char *cells);

/* What `sim` answers to a step's row, after the changes in the map `set`, which may be NULL. */
const tr_node *sim_row(const char *row, const tr_node *set, const char *more);

/* Megatron-LM's list of arguments, from "name=value ..."; an _ in a list stands for a space. */
const char *argument_list(const char *settings);
const char *iteration_line(int step, double time_ms, int batch);

#define SMALL_LLAMA                                                                                \
  "num_layers=32 hidden_size=4096 ffn_hidden_size=14336 num_attention_heads=32 swiglu=True "       \
  "group_query_attention=True num_query_groups=8 seq_length=4096 vocab_size=128256 bf16=True "     \
  "hidden_dropout=0.0 attention_dropout=0.0 untie_embeddings_and_output_weights=True "

/* ---- Traces. Times are in microseconds. */

typedef struct {
  TR_LIST(const char *) events;
  int launches, thread;
} trace;

void add_operator(trace *t, const char *name, double start, double duration, const char *arguments);

/* A launch on the trace's thread, and its kernel. */
void add_kernel(trace *t, const char *name, double launched, double start, double duration,
                const char *arguments);

/* An operator and its one kernel, which both begin at `start`. */
void add_call(trace *t, const char *name, const char *arguments, const char *kernel, double start,
              double duration);

/* An operator's arguments, all of one type. */
const char *shapes(const char *dims, const char *type, const char *more);
const char *collective(const char *name, int in, int out, int size, const char *ranks);

const char *trace_text(const trace *t, int rank, int world);
