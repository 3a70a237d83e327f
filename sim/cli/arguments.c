#include "sim/cli/command.h"

#include "model/base/inputs.h"
#include "model/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  tr_arena *arena;
  const tr_command *command;
  char **words; /* those not yet read */
  tr_arguments *arguments;
} parser;

char *tr_flag_spelling(tr_arena *arena, const char *name) {
  bool short_option = strcmp(name, "o") == 0;
  char *flag = tr_format(arena, "%s%s", short_option ? "-" : "--", name);
  for (char *letter = flag; (letter = strchr(letter, '_'));)
    *letter = '-';
  return flag;
}

static bool refuse_unknown(const parser *p, const char *word, const char *name, tr_error *error) {
  tr_nearest nearest = {name};
  for (const tr_option *option = p->command->options; option && option->name; option++)
    tr_nearest_offer(&nearest, option->name);
  for (int id = TR_OP + 1; p->command->takes_fields && id < TR_FIRST_ANSWER_FIELD; id++)
    tr_nearest_offer(&nearest, tr_fields[id].name);
  tr_nearest_offer(&nearest, "help");
  const char *meant = tr_meant_name(&nearest);
  return meant ? tr_refuse(error, "unknown flag '%.100s'; did you mean %s?", word,
                           tr_flag_spelling(p->arena, meant))
               : tr_refuse(error, "unknown flag '%.100s'; --help lists them", word);
}

static const char *next_value(parser *p, const char *name, tr_error *error) {
  if (*p->words && !tr_starts_with(*p->words, "--"))
    return *p->words++;
  tr_refuse(error, "%s needs a value", tr_flag_spelling(p->arena, name));
  return NULL;
}

static bool read_option(parser *p, const tr_option *option, const char *value, tr_error *error) {
  const char *flag = tr_flag_spelling(p->arena, option->name);
  if (!option->value && value)
    return tr_refuse(error, "%s takes no value", flag);
  if (!option->repeats && tr_option_value(p->arguments, option->name))
    return tr_refuse(error, "%s is given twice", flag);
  if (!value)
    value = option->value ? next_value(p, option->name, error) : "";
  *TR_PUSH(p->arena, &p->arguments->options) = (tr_given_option){option->name, value};
  return value;
}

static bool read_field(parser *p, tr_field_id id, const char *value, tr_error *error) {
  const tr_field *field = &tr_fields[id];
  bool flag;
  if (tr_has(&p->arguments->fields, id))
    return tr_refuse(error, "%s is given twice", tr_flag_spelling(p->arena, field->name));
  if (!value && field->type == TR_TYPE_BOOL &&
      !(*p->words && tr_parse_bool(*p->words, &flag, error)))
    value = "true";
  if (!value)
    value = next_value(p, field->name, error);
  return value && tr_parse_value(p->arena, id, value, &p->arguments->fields.values[id], error);
}

static bool read_flag(parser *p, const char *word, tr_error *error) {
  const char *start = word + (word[1] == '-' ? 2 : 1), *equals = strchr(start, '=');
  const char *name = tr_copy_text(p->arena, start, strcspn(start, "="));
  const char *value = equals ? equals + 1 : NULL;
  if (tr_same_name(name, "help") || tr_same_name(name, "h"))
    return p->arguments->help = true;
  for (const tr_option *option = p->command->options; option && option->name; option++)
    if (tr_same_name(option->name, name))
      return read_option(p, option, value, error);
  int id = p->command->takes_fields ? tr_find_field(name) : -1;
  if (id > TR_OP && id < TR_FIRST_ANSWER_FIELD)
    return read_field(p, (tr_field_id)id, value, error);
  return refuse_unknown(p, word, name, error);
}

static bool check_operands(const tr_command *command, const tr_arguments *arguments,
                           tr_error *error) {
  if (arguments->operands.count < command->least_operands)
    return tr_refuse(error, "too few arguments; usage: tilerank %s %s", command->name,
                     command->usage);
  if (arguments->operands.count > command->most_operands)
    return tr_refuse(error, "unexpected argument '%.100s'; usage: tilerank %s %s",
                     arguments->operands.items[command->most_operands], command->name,
                     command->usage);
  return true;
}

bool tr_parse_arguments(tr_arena *arena, const tr_command *command, char **words,
                        tr_arguments *arguments, tr_error *error) {
  *arguments = (tr_arguments){.arena = arena};
  parser p = {arena, command, words, arguments};
  while (*p.words) {
    const char *word = *p.words++;
    if (word[0] != '-' || !word[1] || isdigit((unsigned char)word[1]))
      *TR_PUSH(arena, &arguments->operands) = word;
    else if (!read_flag(&p, word, error))
      return false;
  }
  return arguments->help || check_operands(command, arguments, error);
}

const char *tr_option_value(const tr_arguments *arguments, const char *name) {
  for (int64_t i = 0; i < arguments->options.count; i++)
    if (tr_same_name(arguments->options.items[i].name, name))
      return arguments->options.items[i].value;
  return NULL;
}

const char *tr_required_option(const tr_arguments *arguments, const char *name, tr_error *error) {
  const char *value = tr_option_value(arguments, name);
  if (!value)
    tr_refuse(error, "%s%s is required", strcmp(name, "o") ? "--" : "-", name);
  return value;
}

bool tr_integer_option(const tr_arguments *arguments, const char *name, int least, int most,
                       int *value, tr_error *error) {
  const char *text = tr_option_value(arguments, name);
  int64_t parsed = *value;
  if (text && !tr_parse_integer(text, least, most, &parsed, error))
    return tr_error_at(error, "--%s", name);
  *value = (int)parsed;
  return true;
}

bool tr_pair_options(tr_arena *arena, const tr_arguments *arguments, const char *name,
                     tr_settings *pairs, tr_error *error) {
  for (int64_t i = 0; i < arguments->options.count; i++) {
    tr_given_option given = arguments->options.items[i];
    if (!tr_same_name(given.name, name))
      continue;
    size_t length = strcspn(given.value, "=");
    if (!length || !given.value[length])
      return tr_refuse(error, "--%s takes KEY=VALUE, not '%.100s'", name, given.value);
    *TR_PUSH(arena, pairs) =
        (tr_setting){tr_copy_text(arena, given.value, length), given.value + length + 1};
  }
  return true;
}

bool tr_spares_inputs(const tr_arguments *arguments, const char *name, tr_error *error) {
  const char *path = tr_option_value(arguments, name);
  if (!path)
    return true;
  const char *folder = tr_copy_text(arguments->arena, path, (size_t)(tr_file_name(path) - path));
  if (*folder && access(folder, F_OK) != 0 && errno == ENOENT)
    return tr_refuse(error, "%s: cannot write it: its folder does not exist", path);
  return tr_check_output(arguments->arena, path, error);
}
