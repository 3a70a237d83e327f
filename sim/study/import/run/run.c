#include "sim/study/import/run/run.h"

#include "model/base/inputs.h"
#include "model/base/integer.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

enum { MOST_SETTINGS = 4096 }; /* Megatron-LM has about 800 */

tr_run *tr_add_run(tr_arena *arena, tr_runs *runs, const tr_trainer *trainer, const char *path,
                   tr_run_source source) {
  tr_run *run = *TR_PUSH(arena, runs) = TR_NEW(arena, tr_run);
  *run = (tr_run){arena, trainer, path, source};
  return run;
}

const tr_run_setting *tr_find_setting(const tr_run *run, const char *name) {
  for (int64_t i = 0; i < run->settings.count; i++)
    if (strcmp(run->settings.items[i].name, name) == 0)
      return &run->settings.items[i];
  return NULL;
}

void tr_put_setting(tr_run *run, tr_run_setting setting) {
  const tr_run_setting *old = tr_find_setting(run, setting.name);
  if (old)
    run->settings.items[old - run->settings.items] = setting;
  else if (run->settings.count < MOST_SETTINGS || run->trainer->matters(setting.name))
    *TR_PUSH(run->arena, &run->settings) = setting;
}

/* ---- The parts of one job */

/* A log's silence on a setting counts, unless it holds only a scrap of the job's start. */
static bool is_contradicted(const tr_run *by, const tr_run *run) {
  bool is_scrap = 2 * by->settings.count < run->settings.count;
  for (int64_t i = 0; i < run->settings.count; i++) {
    const tr_run_setting *own = &run->settings.items[i], *other = tr_find_setting(by, own->name);
    if (run->trainer->matters(own->name) &&
        (other ? strcmp(own->value, other->value) != 0 : !is_scrap))
      return true;
  }
  return false;
}

/* The parts of a job, by source; those of a log are merged as they come. */
typedef struct {
  const tr_trainer *trainer;
  const tr_run *config, *script;
  tr_run *log;
} job;

static bool can_join(const job *j, const tr_run *part) {
  if (j->trainer != part->trainer)
    return false;
  if (part->sources != TR_FROM_LOG)
    return !(part->sources == TR_FROM_SCRIPT ? j->script : j->config);
  return !j->log || !j->log->has_start || !part->has_start ||
         (!is_contradicted(j->log, part) && !is_contradicted(part, j->log));
}

static void note_difference(const tr_run *run, const tr_run_setting *logged) {
  const tr_run_setting *typed = tr_find_setting(run, logged->name);
  if (typed && typed->is_chosen && !logged->is_chosen && run->trainer->matters(logged->name) &&
      isdigit((unsigned char)*typed->value) && isdigit((unsigned char)*logged->value) &&
      !typed->unknown && !strchr(logged->value, '.') && strcmp(typed->value, logged->value) != 0)
    tr_notice(run->arena, "%s: %s is %.40s, but the log has %.40s, which holds", typed->place,
              typed->name, typed->value, logged->value);
}

static void absorb(tr_run *run, const tr_run *part) {
  for (int64_t i = 0; i < part->settings.count; i++) {
    note_difference(run, &part->settings.items[i]);
    tr_put_setting(run, part->settings.items[i]);
  }
  for (int64_t i = 0; i < part->reports.count; i++)
    *TR_PUSH(run->arena, &run->reports) = part->reports.items[i];
  run->path = part->has_start || !run->path ? part->path : run->path;
  run->sources |= part->sources;
  run->has_start |= part->has_start;
  run->ran_out_of_memory |= part->ran_out_of_memory;
  run->allocated_bytes = tr_max(run->allocated_bytes, part->allocated_bytes);
  run->reserved_bytes = tr_max(run->reserved_bytes, part->reserved_bytes);
  run->early_bytes = tr_max(run->early_bytes, part->early_bytes);
}

tr_runs tr_merge_runs(tr_arena *arena, const tr_runs *parts) {
  TR_LIST(job) jobs = {0};
  for (int64_t i = 0; i < parts->count; i++) {
    tr_run *part = parts->items[i];
    assert(part->sources == TR_FROM_CONFIG || part->sources == TR_FROM_SCRIPT ||
           part->sources == TR_FROM_LOG);
    int64_t at = jobs.count - 1;
    while (at >= 0 && !can_join(&jobs.items[at], part))
      at--;
    job *own = at >= 0 ? &jobs.items[at] : TR_PUSH(arena, &jobs);
    own->trainer = part->trainer;
    if (part->sources != TR_FROM_LOG)
      *(part->sources == TR_FROM_SCRIPT ? &own->script : &own->config) = part;
    else if (own->log)
      absorb(own->log, part);
    else
      own->log = part;
  }
  tr_runs runs = {0};
  for (int64_t i = 0; i < jobs.count; i++) {
    const job *own = &jobs.items[i];
    const tr_run *ordered[] = {own->config, own->script, own->log};
    tr_run *run = tr_add_run(arena, &runs, own->trainer, NULL, 0);
    for (int part = 0; part < TR_COUNT(ordered); part++)
      if (ordered[part])
        absorb(run, ordered[part]);
  }
  return runs;
}
