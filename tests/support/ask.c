#include "tests/support/ask.h"

#include "model/base/text.h"
#include "sim/study/catalog.h"

#include <stdarg.h>
#include <stdio.h>

static tr_workspace *workspace;
static tr_catalog *catalog;

static void free_workspace(void) {
  tr_workspace_free(workspace);
}

static void read_word(char *word, tr_row *row, tr_ask_options *options) {
  char *value = strchr(word, '=');
  if (!value) {
    int option = tr_find_name((const char *[]){"verify", "explain", "trace", NULL}, word);
    cr_assert_geq(option, 0, "no option %s", word);
    *(option == 0 ? &options->verify : option == 1 ? &options->explain : &options->trace) = true;
    return;
  }
  *value++ = '\0';
  int field = tr_find_field(word);
  tr_error error;
  cr_assert_geq(field, 0, "no field %s", word);
  cr_assert(tr_parse_value(test_arena(), field, value, &row->values[field], &error), "%s",
            error.message);
}

bool try_to_ask(const tr_machine *machine, const char *question, tr_answer *answer,
                tr_error *error) {
  if (!workspace) {
    workspace = tr_workspace_new();
    catalog = tr_catalog_new(test_arena());
    atexit(free_workspace);
  }
  tr_question asked = {.machine = machine};
  tr_ask_options options = {0};
  tr_set_text(&asked.row, TR_MACHINE, machine->name);
  char *rest, *words = tr_format(test_arena(), "%s", question);
  for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
    read_word(word, &asked.row, &options);
  const char *framework = tr_text(&asked.row, TR_FRAMEWORK);
  asked.framework =
      tr_catalog_framework(catalog, framework ? framework : TR_DEFAULT_FRAMEWORK, error);
  return asked.framework && tr_ask(workspace, &asked, options, answer, error);
}

static tr_answer answer_to(const tr_machine *machine, const char *format, va_list values) {
  char question[1024];
  vsnprintf(question, sizeof question, format, values);
  tr_answer answer;
  tr_error error;
  cr_assert(try_to_ask(machine, question, &answer, &error), "%s: %s", question, error.message);
  return answer;
}

tr_answer ask(const tr_machine *machine, const char *format, ...) {
  va_list values;
  va_start(values, format);
  tr_answer answer = answer_to(machine, format, values);
  va_end(values);
  return answer;
}

double ask_time_us(const tr_machine *machine, const char *format, ...) {
  va_list values;
  va_start(values, format);
  tr_answer answer = answer_to(machine, format, values);
  va_end(values);
  return tr_real(&answer.row, TR_TIME_US);
}

void assert_declined(const tr_machine *machine, const char *question, tr_status status,
                     const char *part) {
  tr_answer answer;
  tr_error error;
  cr_assert_not(try_to_ask(machine, question, &answer, &error), "%s has an answer", question);
  cr_assert_eq(error.status, status, "%s: %s", question, error.message);
  assert_holds(error.message, part);
}
