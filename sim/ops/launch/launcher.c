#include "sim/ops/launch/launcher.h"

#include "model/base/text.h"
#include "sim/ops/launch/words.h"
#include "sim/ops/question/op.h"
#include "sim/ops/step/config/config.h"
#include "sim/ops/step/step.h"

#include <assert.h>
#include <string.h>

/* The definition that gives the flags or the settings of the layout alone. */
static const char setup_name[] = "setup";

typedef struct {
  const tr_expression *condition;
  const char *reason;
} limit;

typedef struct {
  tr_field_id field;
  const tr_words *value;
} pin;

typedef struct tr_launcher {
  TR_LIST(limit) limits;
  TR_LIST(pin) pins;
  TR_LIST(const char *) suggested;
  const tr_words *setup, *command; /* or NULL */
} tr_launcher;

/* ---- Reading */

typedef struct {
  tr_scope scope;
  tr_launcher *made;
  int line; /* of an error */
  tr_error *error;
} reader;

static bool read_definition(reader *r, const tr_node *node) {
  if (!tr_check_new_name(node->key, r->error))
    return false;
  if (node->kind == TR_NODE_TEXT)
    return tr_parse_expression(&r->scope, node->text, r->error);
  const tr_words *words = tr_parse_words(&r->scope, node, &r->line, r->error);
  r->made->setup = tr_same_name(node->key, setup_name) ? words : r->made->setup;
  return words;
}

static bool read_pin(reader *r, const tr_node *node) {
  int field = tr_find_field(node->key);
  tr_value unused;
  if (field < 0 || field >= TR_FIRST_ANSWER_FIELD ||
      !(tr_fields[field].roles & (TR_ROLE_METHOD | TR_ROLE_RANK_AXIS | TR_ROLE_VARIANT)) ||
      tr_fields[field].roles & TR_ROLE_INPUT ||
      !tr_op_field_of(tr_find_op("step", r->error), (tr_field_id)field))
    return tr_refuse(r->error, "it is no choice of a step; `tilerank sim step --help` lists them");
  if (node->kind == TR_NODE_TEXT && !strchr(node->text, '{') &&
      !tr_parse_value(r->scope.arena, (tr_field_id)field, node->text, &unused, r->error))
    return false;
  pin *read = TR_PUSH(r->scope.arena, &r->made->pins);
  *read = (pin){(tr_field_id)field, tr_parse_words(&r->scope, node, &r->line, r->error)};
  return read->value;
}

static bool read_limit(reader *r, const tr_node *node) {
  limit *read = TR_PUSH(r->scope.arena, &r->made->limits);
  *read = (limit){tr_parse_condition(&r->scope, node->key, r->error), tr_node_text(node)};
  return read->condition &&
         (read->reason || tr_refuse(r->error, "give the reason, as in: it has no ZeRO 3"));
}

static bool read_suggestion(reader *r, const tr_node *node) {
  const char *const *names = tr_framework_names(r->scope.arena);
  int index;
  if (!tr_choose_name("framework", names, node->kind == TR_NODE_TEXT ? node->text : "", &index,
                      r->error))
    return false;
  *TR_PUSH(r->scope.arena, &r->made->suggested) = names[index];
  return true;
}

/* An entry without a value only takes away the base's. */
static bool read_part(reader *r, tr_launch_part part, const tr_node *node) {
  static bool (*const read_entry[])(reader *,
                                    const tr_node *) = {[TR_DEFINITIONS_PART] = read_definition,
                                                        [TR_PINS_PART] = read_pin,
                                                        [TR_LIMITS_PART] = read_limit,
                                                        [TR_SUGGESTIONS_PART] = read_suggestion};
  r->line = node->line;
  if (part == TR_COMMAND_PART)
    return (r->made->command = tr_parse_words(&r->scope, node, &r->line, r->error));
  if (node->kind != (part == TR_SUGGESTIONS_PART ? TR_NODE_LIST : TR_NODE_MAP))
    return tr_refuse(r->error, part == TR_SUGGESTIONS_PART ? "give a list of names, in [brackets]"
                                                           : "give a map, with a key on each line");
  for (int64_t i = 0; i < node->children.count; i++) {
    const tr_node *entry = node->children.items[i];
    r->line = entry->line;
    if (entry->kind != TR_NODE_NULL && !read_entry[part](r, entry))
      return entry->key && tr_error_at(r->error, "%.100s", entry->key);
  }
  return true;
}

bool tr_read_launcher(tr_arena *arena, tr_framework *framework, tr_error *error) {
  reader r = {{arena, framework->parts[TR_DEFINITIONS_PART].node, {arena}},
              TR_NEW(arena, tr_launcher),
              .error = error};
  for (tr_launch_part part = 0; part < TR_LAUNCH_PARTS; part++) {
    tr_file_part given = framework->parts[part];
    if (given.node && !read_part(&r, part, given.node))
      return tr_error_at(error, "%s:%d: %s", given.file, r.line, tr_launch_part_names[part]);
  }
  *TR_PUSH(arena, &r.made->suggested) = NULL;
  framework->launcher = r.made;
  return true;
}

/* ---- Asking */

const char *tr_new_objection(const tr_framework *framework, const tr_machine *machine,
                             const tr_row *row, const tr_row *ran) {
  assert(framework->launcher);
  const tr_launcher *launcher = framework->launcher;
  tr_subject subject = {machine, row}, known = {machine, ran};
  for (int64_t i = 0; i < launcher->limits.count; i++) {
    limit own = launcher->limits.items[i];
    if (tr_holds(own.condition, &subject) && !(ran && tr_holds(own.condition, &known)))
      return own.reason;
  }
  return NULL;
}

const char *tr_objection(const tr_framework *framework, const tr_machine *machine,
                         const tr_row *row) {
  return tr_new_objection(framework, machine, row, NULL);
}

bool tr_apply_pins(tr_arena *arena, tr_question *question, tr_error *error) {
  const tr_framework *framework = question->framework;
  tr_subject subject = {question->machine, &question->row, NULL, arena};
  for (int64_t i = 0; i < framework->launcher->pins.count; i++) {
    pin own = framework->launcher->pins.items[i];
    const char *text =
        tr_has(&question->row, own.field) ? "" : tr_write_words(own.value, &subject, error);
    if (!text ||
        (*text && !tr_parse_value(arena, own.field, text, &question->row.values[own.field], error)))
      return tr_error_at(error, "%s: pins", framework->parts[TR_PINS_PART].file);
  }
  return true;
}

const char *const *tr_suggested_frameworks(const tr_framework *framework) {
  return framework->launcher->suggested.items;
}

bool tr_has_limits(const tr_framework *framework) {
  return framework->launcher->limits.count;
}

bool tr_has_command(const tr_framework *framework) {
  return framework->launcher->command;
}

const char *tr_framework_title(const tr_framework *framework) {
  return framework->title ? framework->title : framework->name;
}

static const char *release_line(tr_arena *arena, const tr_framework *framework) {
  char *line =
      tr_format(arena, "# %s%s%s", tr_framework_title(framework), framework->release ? " " : "",
                framework->release ? framework->release : "");
  line[strcspn(line, "\r\n")] = 0;
  return line;
}

static const char *without_last_newline(tr_arena *arena, const char *text) {
  size_t length = strlen(text);
  return tr_copy_text(arena, text, length - (length && text[length - 1] == '\n'));
}

bool tr_write_launch(tr_arena *arena, const tr_framework *framework, const tr_question *question,
                     const tr_row *answer, tr_launch_line *launch, tr_error *error) {
  assert(tr_has_command(framework));
  const tr_launcher *launcher = framework->launcher;
  tr_transformer model = tr_usual_transformer((tr_activation)tr_choice(answer, TR_MLP));
  if (question->model && !tr_read_model_config(question->model, &model, error))
    return false;
  tr_override_model(answer, &model);
  tr_subject subject = {question->machine, answer, &model, arena};
  const char *setup = launcher->setup ? tr_write_words(launcher->setup, &subject, error) : "";
  const char *command = setup ? tr_write_words(launcher->command, &subject, error) : NULL;
  if (!command)
    return tr_error_at(error, "%s: command", framework->parts[TR_COMMAND_PART].file);
  *launch = (tr_launch_line){without_last_newline(arena, setup),
                             tr_format(arena, "%s\n%s", release_line(arena, framework),
                                       without_last_newline(arena, command))};
  return true;
}
