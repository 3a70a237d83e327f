/* A training run as its files tell it: its settings, by the framework's own names, and what it
 * reported. A log, a script and a configuration file each give a part, and the parts of one job
 * are merged before they become a row. */
#pragma once

#include "model/base/node.h"

typedef struct {
  const char *name, *value; /* a switch is True or False; a list is its items between spaces */
  const char *place;        /* FILE:LINE */
  const char *unknown;      /* why the value cannot be known, after its own place; or NULL */
  const char *assumed;      /* what the value takes for granted, likewise; or NULL */
  bool is_chosen;           /* it was typed, where a log also lists the defaults */
} tr_run_setting;

typedef struct {
  int64_t step;
  double time_us;      /* of one step; or 0, and then */
  double tokens_per_s; /* of one rank */
  int64_t batch;       /* 0 if the line does not say */
  bool is_first;       /* after a start, and so slowed by it */
} tr_step_report;

/* Where two sources differ, the later one here holds. */
typedef enum { TR_FROM_CONFIG = 1, TR_FROM_SCRIPT = 2, TR_FROM_LOG = 4 } tr_run_source;

typedef struct tr_translation tr_translation;

/* What the importer knows of one framework. */
typedef struct {
  bool (*matters)(const char *setting); /* to the time or the memory */
  void (*translate)(tr_translation *t);
} tr_trainer;

extern const tr_trainer tr_megatron_trainer, tr_titan_trainer;

typedef struct {
  tr_arena *arena;
  const tr_trainer *trainer;
  const char *path; /* of its first file */
  unsigned sources;
  bool has_start; /* a log shows how the job began, and not only its steps */
  TR_LIST(tr_run_setting) settings;
  TR_LIST(tr_step_report) reports;
  int64_t allocated_bytes, reserved_bytes; /* the peaks on the fullest rank that printed; or 0 */
  int64_t early_bytes;                     /* allocated, by the end of the very first step */
  bool ran_out_of_memory;
} tr_run;

typedef TR_LIST(tr_run *) tr_runs;

tr_run *tr_add_run(tr_arena *arena, tr_runs *runs, const tr_trainer *trainer, const char *path,
                   tr_run_source source);

/* NULL if the run lacks it. */
const tr_run_setting *tr_find_setting(const tr_run *run, const char *name);

/* Replaces any of that name. */
void tr_put_setting(tr_run *run, tr_run_setting setting);

/* One run for each job. A part joins the latest job that it does not contradict. */
tr_runs tr_merge_runs(tr_arena *arena, const tr_runs *parts);

/* The run as a `step` row. `given` is a map of cells that the user adds or overrides. */
tr_node *tr_run_cells(const tr_run *run, const tr_node *given, tr_error *error);

/* ---- The readers. Each adds a part for each start or launch that it finds, and perhaps none. */

/* False if the text is no log of Megatron-LM or torchtitan. It advances the arena's task. */
bool tr_read_training_log(tr_arena *arena, const char *path, const char *text, tr_runs *parts);

bool tr_looks_like_toml(const char *text);
bool tr_read_titan_toml(tr_arena *arena, const char *path, const char *text, tr_runs *parts,
                        tr_error *error);

bool tr_looks_like_launch(const char *text);
/* `variables` is a map of those that the user sets. */
bool tr_read_launches(tr_arena *arena, const char *path, const char *text, const tr_node *variables,
                      tr_runs *parts, tr_error *error);

/* A flag, without its dashes and with _ for -, as the setting that it stands for. */
tr_run_setting tr_megatron_setting(const char *flag, const char *value);

/* The name that release 0.2.0 has for TABLE.KEY. */
const char *tr_titan_name(tr_arena *arena, const char *name);
