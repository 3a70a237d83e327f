/* From lists as people type them to one problem for each case. */
#include "sim/study/cases/cases.h"

#include "model/base/concat.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/catalog.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef TR_LIST(const char *) texts;

typedef struct {
  tr_arena *arena;
  const tr_cases_request *request;
  tr_catalog *catalog;
  texts machines, prices;
  texts *values; /* of each setting */
  tr_values ranks;
} lists;

/* ---- Reading */

static const char *trimmed(tr_arena *arena, const char *start, const char *end) {
  while (start < end && *start == ' ')
    start++;
  while (end > start && end[-1] == ' ')
    end--;
  return tr_copy_text(arena, start, (size_t)(end - start));
}

/* A comma within brackets belongs to its value, as in dims=[4, 4]. */
static bool split(tr_arena *arena, const char *name, const char *text, texts *items,
                  tr_error *error) {
  int depth = 0;
  for (const char *start = text, *at = text; text; at++) {
    depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    if (*at && (*at != ',' || depth > 0))
      continue;
    const char *item = trimmed(arena, start, at);
    if (items->count && *item == '0' && strspn(item, "0123456789") == 3)
      return tr_refuse(error, "%.100s: '%.100s' looks like one number; write 1024, not 1,024", name,
                       text);
    for (int64_t i = 0; i < items->count; i++)
      if (strcmp(items->items[i], item) == 0)
        return tr_refuse(error, "%.100s: '%.100s' is listed twice", name, item);
    if (items->count == TR_MOST_CASES)
      return tr_refuse(error, "%.100s: the list has over %d values", name, TR_MOST_CASES);
    *TR_PUSH(arena, items) = item;
    start = at + 1;
    if (!*at)
      break;
  }
  return true;
}

static int by_count(const void *left, const void *right) {
  int64_t a = ((const tr_value *)left)->integer, b = ((const tr_value *)right)->integer;
  return (a > b) - (a < b);
}

static bool read_ranks(lists *l, tr_error *error) {
  texts typed = {0};
  if (!split(l->arena, "ranks", l->request->ranks, &typed, error))
    return false;
  if (!typed.count)
    *TR_PUSH(l->arena, &l->ranks) = l->request->row.values[TR_RANKS];
  for (int64_t i = 0; i < typed.count; i++)
    if (!tr_parse_value(l->arena, TR_RANKS, typed.items[i], TR_PUSH(l->arena, &l->ranks), error))
      return false;
  qsort(l->ranks.items, (size_t)l->ranks.count, sizeof(tr_value), by_count);
  for (int64_t i = 1; i < l->ranks.count; i++)
    if (!by_count(&l->ranks.items[i - 1], &l->ranks.items[i]))
      return tr_refuse(error, "ranks: %d is listed twice", (int)l->ranks.items[i].integer);
  return true;
}

static bool read_machines(lists *l, tr_error *error) {
  const char *typed = l->request->machines;
  if (!typed)
    return tr_refuse(error, "machine is required: a name from `tilerank machines`, or a file");
  if (access(typed, F_OK) != 0) /* a file's name may hold a comma */
    return split(l->arena, "machine", typed, &l->machines, error);
  *TR_PUSH(l->arena, &l->machines) = typed;
  return true;
}

static bool read_lists(lists *l, tr_error *error) {
  const tr_cases_request *request = l->request;
  if (!read_machines(l, error) || !read_ranks(l, error) ||
      !split(l->arena, "price", request->prices, &l->prices, error))
    return false;
  int64_t count = l->machines.count * l->ranks.count;
  for (int i = 0; i < request->setting_count; i++) {
    if (!split(l->arena, request->settings[i].path, request->settings[i].value, &l->values[i],
               error))
      return false;
    count = tr_product(count, l->values[i].count);
  }
  return count <= TR_MOST_CASES ||
         tr_refuse(error, "these lists make over %d cases; shorten one", TR_MOST_CASES);
}

/* ---- Prices */

/* A machine goes by what was typed for it, or by its own name. */
static bool prices(const lists *l, const char *entry, const char *source) {
  tr_error unknown;
  const tr_machine *machine = tr_catalog_machine(l->catalog, source, NULL, 0, &unknown);
  const char *name = trimmed(l->arena, entry, strrchr(entry, '='));
  return tr_same_name(name, source) || (machine && tr_same_name(name, machine->name));
}

static bool is_one_price(const lists *l) {
  return l->prices.count == 1 && !strchr(l->prices.items[0], '=');
}

static bool check_prices(const lists *l, tr_error *error) {
  for (int64_t i = 0; !is_one_price(l) && i < l->prices.count; i++) {
    const char *entry = l->prices.items[i];
    bool is_used = false;
    if (!strchr(entry, '='))
      return tr_refuse(error, "price: give one number, such as 2.5, or one for each machine, as in "
                              "h200-sxm=2.5,b200-sxm=4");
    for (int64_t m = 0; m < l->machines.count; m++)
      is_used = is_used || prices(l, entry, l->machines.items[m]);
    if (!is_used)
      return tr_refuse(error, "price: '%.100s' names none of the machines, %.400s", entry,
                       l->request->machines);
  }
  return true;
}

static bool set_price(const lists *l, const char *source, tr_row *row, tr_error *error) {
  const char *typed = is_one_price(l) ? l->prices.items[0] : NULL;
  for (int64_t i = 0; !is_one_price(l) && i < l->prices.count; i++) {
    if (!prices(l, l->prices.items[i], source))
      continue;
    if (typed)
      return tr_refuse(error, "price: %.100s has two", source);
    typed = strrchr(l->prices.items[i], '=') + 1;
  }
  if (typed)
    return tr_parse_value(l->arena, TR_PRICE, typed, &row->values[TR_PRICE], error);
  return !l->prices.count ||
         tr_refuse(error, "price: %.100s has none; add %.100s=PRICE", source, source);
}

/* ---- The cases */

/* Combination `number` of the settings' values, the last one fastest; NULL beyond the last. */
static tr_setting *settings_at(const lists *l, int64_t number) {
  tr_setting *settings = TR_ARRAY(l->arena, tr_setting, l->request->setting_count + 1);
  for (int i = l->request->setting_count - 1; i >= 0; number /= l->values[i--].count)
    settings[i] =
        (tr_setting){l->request->settings[i].path, l->values[i].items[number % l->values[i].count]};
  return number ? NULL : settings;
}

static const char *hardware_words(const lists *l, const char *source, const tr_setting *settings) {
  tr_string varying = {l->arena};
  for (int i = 0; i < l->request->setting_count; i++)
    if (l->values[i].count > 1)
      tr_concat_item(&varying, tr_format(l->arena, "%s=%s", settings[i].path, settings[i].value));
  return varying.length ? tr_format(l->arena, "%s with %s", source, varying.bytes) : source;
}

static bool add_case(const lists *l, tr_row row, const tr_setting *settings, tr_case_list *cases,
                     tr_error *error) {
  int count = l->request->setting_count;
  tr_case *own = TR_PUSH(l->arena, cases);
  own->problem = (tr_layout_problem){{row}, .settings = settings, .setting_count = count};
  own->hardware = hardware_words(l, tr_text(&row, TR_MACHINE), settings);
  if (!tr_catalog_attach(l->catalog, &own->problem.question, settings, count, error))
    return l->machines.count > 1 && count ? tr_error_at(error, "%.100s", tr_text(&row, TR_MACHINE))
                                          : false;
  tr_question completed =
      own->problem.question; /* the defaults may be impossible, but no typing error */
  return tr_find_runners(l->arena, &own->problem, error) &&
         (tr_complete(&completed, error) || error->status == TR_IMPOSSIBLE);
}

static bool add_machine(const lists *l, const char *source, tr_case_list *cases, tr_error *error) {
  tr_row row = l->request->row;
  tr_set_text(&row, TR_OP, "step");
  tr_set_text(&row, TR_MACHINE, source);
  if (tr_is(&row, TR_MODE, "best")) /* which is what the search finds */
    tr_set_text(&row, TR_MODE, NULL);
  if (!set_price(l, source, &row, error))
    return false;
  const tr_setting *settings;
  for (int64_t number = 0; (settings = settings_at(l, number)); number++)
    for (int64_t i = 0; i < l->ranks.count; i++) {
      row.values[TR_RANKS] = l->ranks.items[i];
      if (!add_case(l, row, settings, cases, error))
        return false;
    }
  return true;
}

bool tr_list_cases(tr_arena *arena, const tr_cases_request *request, tr_case_list *cases,
                   tr_error *error) {
  lists l = {arena, request, tr_catalog_new(arena),
             .values = TR_ARRAY(arena, texts, request->setting_count + 1)};
  if (tr_has(&request->row, TR_OP) && !tr_is(&request->row, TR_OP, "step"))
    return tr_refuse(error, "explore is for the op step; `tilerank sweep` takes any other");
  if (!read_lists(&l, error))
    return false;
  for (int64_t i = 0; i < l.machines.count; i++)
    if (!tr_catalog_machine(l.catalog, l.machines.items[i], NULL, 0, error))
      return false;
  if (!check_prices(&l, error))
    return false;
  for (int64_t i = 0; i < l.machines.count; i++)
    if (!add_machine(&l, l.machines.items[i], cases, error))
      return false;
  return true;
}
