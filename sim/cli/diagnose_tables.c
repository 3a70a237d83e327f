/* A diagnosis as lists of maps: whole for programs, and cut down for people. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/cli/diagnose.h"
#include "sim/ops/answer/tree.h"
#include "sim/study/import/cells.h"

#include <stdlib.h>

const char tr_measurements_title[] = "To tell the causes apart";

static tr_node *add_row(tr_arena *arena, tr_node *list) {
  return tr_add_node(arena, list, NULL, TR_NODE_MAP);
}

static void add_pair(tr_arena *arena, tr_node *row, double measured_us, double predicted_us) {
  tr_add_real(arena, row, "measured_us", measured_us);
  tr_add_real(arena, row, "predicted_us", predicted_us);
}

/* ---- Changes */

/* A value that is taken away is "", as in a measurement file. */
static void add_set(tr_arena *arena, const tr_diagnosis *found, const tr_change *change,
                    tr_node *row) {
  tr_node *set = tr_add_node(arena, row, "set", TR_NODE_MAP);
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD; field++) {
    if (!tr_changes_field(found, change, field))
      continue;
    if (tr_has(&change->asked, field))
      tr_add_field(arena, set, &change->asked, field);
    else
      tr_add_text(arena, set, tr_fields[field].name, "");
  }
  tr_add_bool(arena, row, "single", change->is_single);
}

static void add_outcome(tr_arena *arena, const tr_change *change, tr_node *row) {
  tr_add_real(arena, row, "gain_pct", change->gain_pct);
  tr_add_real(arena, row, "predicted_us", tr_real(&change->answer, TR_TIME_US));
  tr_add_field(arena, row, &change->answer, TR_PEAK_MEMORY_BYTES);
}

static void list_changes(tr_arena *arena, const tr_diagnosis *found, bool single, tr_node *list) {
  for (int64_t i = 0; i < found->changes.count; i++) {
    const tr_change *change = &found->changes.items[i];
    if (change->is_single != single)
      continue;
    tr_node *row = add_row(arena, list);
    add_outcome(arena, change, row);
    tr_add_text(arena, row, "change",
                tr_format(arena, "%s%s", tr_change_words(arena, found, change),
                          tr_flag(&change->answer, TR_TIGHT) ? " (a tight fit)" : ""));
    tr_add_text(arena, row, "flags", change->flags);
  }
}

/* ---- The trace */

static void list_kinds(tr_arena *arena, const tr_diagnosis *found, tr_node *list) {
  for (int64_t i = 0; i < found->kinds.count; i++) {
    const tr_compared_kind *kind = &found->kinds.items[i];
    tr_node *row = add_row(arena, list);
    tr_add_text(arena, row, "kind", kind->name);
    add_pair(arena, row, kind->measured_us, kind->predicted_us);
    tr_add_real(arena, row, "lost_us", kind->measured_us - kind->predicted_us);
  }
}

static void add_kernel_fields(tr_arena *arena, const tr_diagnosis *found,
                              const tr_profile_entry *entry, tr_node *row) {
  tr_row asked;
  if (tr_asked_cells(arena, tr_entry_cells(found->run->profile, entry), &asked, &(tr_error){0}))
    for (tr_field_id field = TR_OP + 1; field < TR_FIRST_ANSWER_FIELD; field++)
      tr_add_field(arena, row, &asked, field);
  tr_add_bool(arena, row, "overlapped", entry->beside_traffic);
  tr_add_text(arena, row, "kernel", entry->kernel);
}

/* People see only those that lose. */
static void list_kernels(tr_arena *arena, const tr_diagnosis *found, bool whole, tr_node *list) {
  for (int64_t i = 0; i < found->kernels.count && (whole || found->kernels.items[i].lost_us > 0);
       i++) {
    const tr_compared_kernel *kernel = &found->kernels.items[i];
    tr_node *row = add_row(arena, list);
    tr_add_text(arena, row, "op", kernel->entry->work.op);
    if (whole)
      add_kernel_fields(arena, found, kernel->entry, row);
    else
      tr_add_text(arena, row, "shape",
                  tr_format(arena, "%s%s", kernel->shape,
                            kernel->entry->beside_traffic ? ", beside traffic" : ""));
    tr_add_integer(arena, row, "calls", kernel->entry->calls);
    add_pair(arena, row, kernel->measured_us, kernel->predicted_us);
    tr_add_real(arena, row, "lost_us", kernel->lost_us);
  }
}

static int by_time(const void *left, const void *right) {
  const tr_node *a = *(const tr_node *const *)left, *b = *(const tr_node *const *)right;
  double x = a->children.items[1]->real, y = b->children.items[1]->real;
  return x != y ? (x < y ? 1 : -1)
                : (int)(a->children.items[0]->integer - b->children.items[0]->integer);
}

/* By the time that follows the rank in each row, the longest first. */
static void sort_rows(tr_node *list) {
  if (list->children.count)
    qsort(list->children.items, (size_t)list->children.count, sizeof(tr_node *), by_time);
}

static void list_gaps(tr_arena *arena, const tr_profile *profile, tr_node *list) {
  for (const tr_activity *rank = profile->ranks.items;
       rank < profile->ranks.items + profile->ranks.count; rank++)
    for (const tr_gap *gap = rank->gaps; gap < rank->gaps + TR_KEPT_GAPS && gap->after; gap++) {
      tr_node *row = add_row(arena, list);
      tr_add_integer(arena, row, "rank", rank->rank);
      tr_add_real(arena, row, "idle_us", gap->time_us);
      tr_add_real(arena, row, "at_us", gap->at_us);
      tr_add_text(arena, row, "before", gap->before);
    }
  sort_rows(list);
  list->children.count = tr_min(list->children.count, TR_KEPT_GAPS);
}

static void list_ranks(tr_arena *arena, const tr_profile *profile, tr_node *list) {
  for (const tr_activity *rank = profile->ranks.items;
       rank < profile->ranks.items + profile->ranks.count; rank++) {
    tr_node *row = add_row(arena, list);
    tr_add_integer(arena, row, "rank", rank->rank);
    tr_add_real(arena, row, "others_waited_us", rank->delayed_us);
    tr_add_real(arena, row, "waited_us", rank->waited_us);
    tr_add_real(arena, row, "kernels_us", tr_kernels_us(rank));
    tr_add_real(arena, row, "exposed_comm_us", rank->kind_us[TR_TRAFFIC_KERNEL]);
    tr_add_real(arena, row, "idle_us", rank->idle_us);
  }
  sort_rows(list);
}

/* ---- Both forms */

tr_titled_table tr_diagnosis_table(tr_arena *arena, const tr_diagnosis *found,
                                   tr_diagnosis_part part, int64_t most) {
  const char *const titles[TR_TABLES] = {
      "Single changes, by their gain in steps a second",
      "The best layout",
      tr_has_step(found)
          ? "A step by kind; communication is what is exposed, with the pipeline's bubble"
          : "The kernels that have a prediction, by kind",
      "The kernels that lose the most: one call, and what all lose on a rank",
      "The longest idle gaps, and the kernel that ends each",
      "The ranks, over the whole trace"};
  const tr_profile *profile = found->run->profile;
  tr_node *list = tr_node_new(arena, TR_NODE_LIST);
  if (part == TR_SINGLE_CHANGES || part == TR_BEST_LAYOUT)
    list_changes(arena, found, part == TR_SINGLE_CHANGES, list);
  else if (part == TR_KINDS)
    list_kinds(arena, found, list);
  else if (part == TR_KERNELS)
    list_kernels(arena, found, false, list);
  else if (part == TR_GAPS && profile)
    list_gaps(arena, profile, list);
  else if (profile && profile->ranks.count > 1)
    list_ranks(arena, profile, list);
  list->children.count = tr_min(list->children.count, most);
  return (tr_titled_table){titles[part], list};
}

static tr_node *add_list(tr_arena *arena, tr_node *json, const char *key) {
  return tr_add_node(arena, json, key, TR_NODE_LIST);
}

static void add_step(tr_arena *arena, const tr_diagnosis *found, tr_node *json) {
  if (found->run->measured_us > 0)
    tr_add_real(arena, json, "measured_us", found->run->measured_us);
  else
    tr_add_node(arena, json, "measured_us", TR_NODE_NULL);
  tr_add_real(arena, json, "predicted_us", tr_real(&found->answer, TR_TIME_US));
  tr_node *step = tr_add_node(arena, json, "step", TR_NODE_MAP),
          *changes = add_list(arena, json, "changes");
  for (tr_field_id field = 0; field < TR_FIELD_COUNT; field++)
    tr_add_field(arena, step, &found->answer, field);
  for (int64_t i = 0; i < found->changes.count; i++) {
    tr_node *row = add_row(arena, changes);
    add_set(arena, found, &found->changes.items[i], row);
    add_outcome(arena, &found->changes.items[i], row);
    tr_add_field(arena, row, &found->changes.items[i].answer, TR_TIGHT);
    tr_add_text(arena, row, "flags", found->changes.items[i].flags);
  }
}

static void add_sentences(tr_arena *arena, tr_node *json, const char *key, tr_notes sentences) {
  tr_node *list = sentences.count ? add_list(arena, json, key) : NULL;
  for (int64_t i = 0; i < sentences.count; i++)
    tr_add_text(arena, list, NULL, sentences.items[i]);
}

tr_node *tr_diagnosis_json(tr_arena *arena, const tr_diagnosis *found) {
  tr_node *json = tr_node_new(arena, TR_NODE_MAP);
  const tr_profile *profile = found->run->profile;
  add_sentences(arena, json, "findings", found->findings);
  if (tr_has_step(found))
    add_step(arena, found, json);
  add_sentences(arena, json, "measure_next", found->measurements);
  if (!profile)
    return json;
  list_kinds(arena, found, add_list(arena, json, "kinds"));
  list_kernels(arena, found, true, add_list(arena, json, "kernels"));
  list_gaps(arena, profile, add_list(arena, json, "gaps"));
  list_ranks(arena, profile, add_list(arena, json, "ranks"));
  if (found->late)
    tr_add_integer(arena, json, "late_rank", found->late->rank);
  return json;
}
