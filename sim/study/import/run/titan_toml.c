/* torchtitan's TOML: tables, and keys whose values are scalars or lists of them. */
#include "model/base/concat.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/run/run.h"

#include <ctype.h>
#include <string.h>

typedef struct {
  tr_arena *arena;
  const char *next;
  int line;
} cursor;

bool tr_looks_like_toml(const char *text) {
  static const char *const tables[] = {"[model]", "[training]", "[parallelism]", "[job]"};
  for (; *text; text = tr_next_line(text))
    for (int i = 0; i < TR_COUNT(tables); i++)
      if (tr_starts_with(text + strspn(text, " \t"), tables[i]))
        return true;
  return false;
}

static bool at_line_end(const cursor *c) {
  return strchr("\r\n", *c->next);
}

static void step_over(cursor *c) {
  c->line += at_line_end(c);
  c->next = at_line_end(c) ? tr_next_line(c->next) : c->next + 1;
}

static void skip_blank(cursor *c) {
  c->next += strspn(c->next, " \t");
  if (*c->next == '#')
    c->next += strcspn(c->next, "\r\n");
}

/* A dotted name, up to `end`; NULL if there is none. */
static const char *read_name(cursor *c, char end) {
  tr_string name = {c->arena};
  for (; *c->next != end; c->next++) {
    if (isalnum((unsigned char)*c->next) || (*c->next && strchr("_-.", *c->next)))
      tr_concat_bytes(&name, *c->next == '-' ? "_" : c->next, 1);
    else if (!*c->next || !strchr(" \t\"'", *c->next))
      return NULL;
  }
  c->next++;
  return name.bytes;
}

static bool read_string(cursor *c, tr_string *value) {
  char quote = *c->next, fence[] = {quote, quote, quote, 0};
  size_t width = strncmp(c->next, fence, 3) == 0 ? 3 : 1;
  for (c->next += width; strncmp(c->next, fence, width) != 0; step_over(c)) {
    c->next += *c->next == '\\' && quote == '"';
    if (!*c->next || (width == 1 && at_line_end(c)))
      return false;
    tr_concat_bytes(value, c->next, 1);
  }
  c->next += width;
  return true;
}

/* The scalars of a value, between spaces. A number may have _ between its digits. */
static const char *read_value(cursor *c) {
  tr_string value = {c->arena};
  int depth = 0;
  for (skip_blank(c); depth || !at_line_end(c); skip_blank(c)) {
    if (!*c->next)
      return NULL;
    if (strchr("[]{},=\r\n", *c->next)) {
      depth += strchr("[{", *c->next) ? 1 : strchr("]}", *c->next) ? -1 : 0;
      step_over(c);
      continue;
    }
    tr_concat(&value, "%s", value.length ? " " : "");
    if (strchr("\"'", *c->next) && !read_string(c, &value))
      return NULL;
    for (; !strchr(" \t#[]{},=\r\n\"'", *c->next); c->next++)
      tr_concat_bytes(&value, c->next, *c->next != '_' || !isdigit((unsigned char)c->next[1]));
  }
  return tr_string_text(&value);
}

bool tr_read_titan_toml(tr_arena *arena, const char *path, const char *text, tr_runs *parts,
                        tr_error *error) {
  tr_run *run = tr_add_run(arena, parts, &tr_titan_trainer, path, TR_FROM_CONFIG);
  const char *table = NULL;
  for (cursor c = {arena, text, 1}; skip_blank(&c), *c.next;
       c.next += strcspn(c.next, "\r\n"), step_over(&c)) {
    const char *place = tr_format(arena, "%s:%d", path, c.line);
    if (at_line_end(&c))
      continue;
    bool is_table = *c.next == '[';
    c.next += strspn(c.next, "[");
    const char *name = read_name(&c, is_table ? ']' : '=');
    const char *value = name && !is_table ? read_value(&c) : "";
    if (!name || !value)
      return tr_refuse(error, "%s: this is not TOML: %s", place,
                       name ? "a quote or a bracket is not closed"
                            : "a line is [table] or key = value");
    table = is_table ? name : table;
    name = tr_titan_name(arena, table ? tr_format(arena, "%s.%s", table, name) : name);
    if (!is_table && tr_find_setting(run, name) && run->trainer->matters(name))
      return tr_refuse(error, "%s: %s is set twice; keep one", place, name);
    if (!is_table)
      tr_put_setting(run, (tr_run_setting){name, value, place, .is_chosen = true});
  }
  return true;
}
