#include "sim/study/import/run/translation.h"

#include "model/base/concat.h"
#include "model/base/inputs.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/base/units.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_SETTING = 1 << 30 };

void tr_reject(tr_translation *t, const char *name, const char *format, ...) {
  const tr_run_setting *setting = name ? tr_find_setting(t->run, name) : NULL;
  char message[sizeof t->error->message];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);
  if (!t->failed)
    tr_refuse(t->error, "%s: %s", setting ? setting->place : t->run->path, message);
  t->failed = true;
}

/* ---- Reading */

const char *tr_setting_text(tr_translation *t, const char *name, const char *otherwise) {
  const tr_run_setting *setting = tr_find_setting(t->run, name);
  if (setting && setting->unknown && !t->failed)
    t->failed = !tr_refuse(t->error, "%s, and %s depends on it; give --var NAME=VALUE, or the log",
                           setting->unknown, name);
  if (setting && setting->assumed)
    tr_notice(t->arena, "%s", setting->assumed);
  return setting && !setting->unknown && strcmp(setting->value, "None") != 0 ? setting->value
                                                                             : otherwise;
}

static int64_t integer_from(tr_translation *t, const char *name, int64_t least, int64_t otherwise) {
  const char *text = tr_setting_text(t, name, NULL);
  int64_t value = otherwise;
  tr_error why;
  if (!text || tr_parse_integer(text, least, LARGEST_SETTING, &value, &why))
    return value;
  tr_reject(t, name, "%s: %s", name, why.message);
  return otherwise;
}

int64_t tr_setting_integer(tr_translation *t, const char *name, int64_t otherwise) {
  return integer_from(t, name, -1, otherwise);
}

int64_t tr_setting_size(tr_translation *t, const char *name, int64_t otherwise) {
  return integer_from(t, name, 1, otherwise);
}

bool tr_setting_is_on(tr_translation *t, const char *name, bool otherwise) {
  const char *text = tr_setting_text(t, name, NULL);
  bool value = otherwise;
  tr_error why;
  if (text && !tr_parse_bool(text, &value, &why))
    tr_reject(t, name, "%s: %s", name, why.message);
  return value;
}

tr_items tr_setting_items(tr_translation *t, const char *name) {
  static const char between[] = " ,[]()'\"";
  tr_items items = {0};
  for (const char *text = tr_setting_text(t, name, ""); *(text += strspn(text, between));) {
    size_t length = strcspn(text, between);
    *TR_PUSH(t->arena, &items) = tr_copy_text(t->arena, text, length);
    text += length;
  }
  return items;
}

const char *tr_setting_choice(tr_translation *t, const char *name, const char *const *words,
                              const char *otherwise) {
  tr_items items = tr_setting_items(t, name);
  if (!items.count)
    return otherwise;
  const char *word = strrchr(items.items[0], '.') ? strrchr(items.items[0], '.') + 1 : *items.items;
  for (; *words; words += 2) {
    assert(words[1]);
    if (tr_same_name(words[0], word))
      return words[1];
  }
  tr_unmodelled(t, name);
  return otherwise;
}

void tr_unmodelled(tr_translation *t, const char *name) {
  const tr_run_setting *setting = tr_find_setting(t->run, name);
  *TR_PUSH(t->arena, &t->unmodelled) =
      setting && !setting->unknown ? tr_format(t->arena, "%s=%.40s", name, setting->value) : name;
}

/* ---- Writing */

int64_t tr_stated(const tr_translation *t, const char *column) {
  return (int64_t)tr_cell_number(tr_cell_text(t->given, column) ? t->given : t->row, column);
}

void tr_state(tr_translation *t, const char *column, const char *text) {
  tr_put_text(t->arena, t->row, column, text);
}

void tr_state_size(tr_translation *t, const char *column, int64_t size) {
  if (size)
    tr_put_integer(t->arena, t->row, column, size);
}

void tr_state_flag(tr_translation *t, const char *column, bool value) {
  tr_put_bool(t->arena, t->row, column, value);
}

static int64_t launched_ranks(tr_translation *t) {
  static const char *const counts[] = {"nproc_per_node", "nnodes"};
  for (int i = 0; i < TR_COUNT(counts); i++) {
    const tr_run_setting *count = tr_find_setting(t->run, counts[i]);
    if (count && count->unknown && !t->failed)
      t->failed =
          !tr_refuse(t->error, "%s, and the ranks depend on it; give --ranks", count->unknown);
  }
  const char *each = tr_setting_text(t, "nproc_per_node", "");
  const char *nodes = tr_setting_text(t, "nnodes", "1");
  if (!*each || each[strspn(each, "0123456789")] || nodes[strspn(nodes, "0123456789")]) {
    tr_reject(t, "nproc_per_node", "it does not say how many ranks the job has; give --ranks");
    return 1;
  }
  int64_t on_node = tr_setting_size(t, "nproc_per_node", 1),
          count = tr_setting_size(t, "nnodes", 1);
  if (count > 1 && on_node < TR_USUAL_NODE_RANKS && !tr_cell_text(t->given, "ranks_per_node"))
    tr_notice(t->arena, "%s: if its %" PRId64 " ranks do not fill a node, give --ranks-per-node",
              t->run->path, on_node);
  return on_node * count;
}

int64_t tr_state_ranks(tr_translation *t, int64_t known) {
  int64_t given = tr_stated(t, "ranks"), ranks = known ? known : given ? given : launched_ranks(t);
  if (given && given != ranks)
    tr_notice(t->arena, "%s: the job has %" PRId64 " ranks, so --ranks does not apply to it",
              t->run->path, ranks);
  tr_state_size(t, "ranks", ranks);
  return ranks;
}

void tr_state_chunks(tr_translation *t, const int64_t *layers, int64_t chunks) {
  assert(chunks > 0);
  int64_t pp = tr_max(tr_stated(t, "pp"), 1), total = 0;
  tr_string split = {t->arena};
  bool is_even = true, is_possible = chunks % pp == 0;
  for (int64_t i = 0; i < chunks; i++) {
    tr_concat(&split, "%s%" PRId64, i ? "+" : "", layers[i]);
    is_even &= layers[i] == layers[0];
    is_possible &= layers[i] >= 0;
    total += layers[i];
  }
  if (!is_possible || total != tr_stated(t, "layers"))
    tr_reject(t, NULL,
              "its %" PRId64 " layers cannot be cut into %" PRId64 " chunks on %" PRId64
              " stages as it asks",
              tr_stated(t, "layers"), chunks, pp);
  tr_state_size(t, "interleave", chunks / pp);
  tr_state(t, "layer_split", is_even ? NULL : tr_string_text(&split));
}
