/* How a change differs from the run. */
#include "model/base/concat.h"
#include "model/base/text.h"
#include "sim/study/diagnose/diagnosis.h"

#include <stdlib.h>

enum { LONGEST_VALUE = 24 }; /* only a layer_split is longer */

static bool same_value(tr_field_id field, tr_value a, tr_value b) {
  return a.given == b.given &&
         (!a.given || (tr_fields[field].type == TR_TYPE_TEXT ? strcmp(a.text, b.text) == 0
                                                             : a.integer == b.integer));
}

bool tr_changes_field(const tr_diagnosis *found, const tr_change *change, tr_field_id field) {
  return !same_value(field, found->asked.values[field], change->asked.values[field]);
}

const char *tr_change_words(tr_arena *arena, const tr_diagnosis *found, const tr_change *change) {
  tr_string words = {arena};
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD; field++) {
    const char *value = tr_format_value(arena, field, change->asked.values[field]);
    if (tr_changes_field(found, change, field))
      tr_concat_item(&words, tr_format(arena, "%s %s", tr_fields[field].name,
                                       !*value                         ? "unset"
                                       : strlen(value) > LONGEST_VALUE ? "uneven"
                                                                       : value));
  }
  return tr_string_text(&words);
}

/* Does `whole` make every change that `part` makes? */
static bool includes(const tr_diagnosis *found, const tr_change *whole, const tr_change *part) {
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD; field++)
    if (tr_changes_field(found, part, field) &&
        !same_value(field, whole->asked.values[field], part->asked.values[field]))
      return false;
  return true;
}

/* A change may owe its gain to what had to follow it, which is then better made alone. The changes
 * are sorted, the best first. */
static void drop_needless(tr_diagnosis *found) {
  int64_t kept = 0;
  for (int64_t i = 0; i < found->changes.count; i++) {
    bool is_beaten = false;
    for (int64_t better = 0; better < kept; better++)
      is_beaten |= includes(found, &found->changes.items[i], &found->changes.items[better]);
    if (!is_beaten)
      found->changes.items[kept++] = found->changes.items[i];
  }
  found->changes.count = kept;
}

static int by_gain(const void *left, const void *right) {
  const tr_change *a = left, *b = right;
  return a->gain_pct != b->gain_pct ? (a->gain_pct < b->gain_pct ? 1 : -1)
                                    : strcmp(a->flags, b->flags);
}

void tr_rank_changes(tr_diagnosis *found) {
  if (found->changes.count)
    qsort(found->changes.items, (size_t)found->changes.count, sizeof(tr_change), by_gain);
  drop_needless(found);
}
