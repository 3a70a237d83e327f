#include "sim/study/sweep/point.h"

#include <stdlib.h>
#include <string.h>

bool tr_point_identify(tr_sweep_point *point, tr_key_cache *keys, tr_question *question,
                       int64_t machine_id, tr_error *error) {
  if (!tr_complete(question, error) && error->status != TR_IMPOSSIBLE)
    return false;
  point->key = tr_key_of(keys, &question->row, machine_id);
  return true;
}

/* An answer's texts last only until the workspace's next question. */
static bool keep_texts(tr_sweep_point *point, const tr_row *asked, tr_error *error) {
  const char **texts[TR_FIELD_COUNT + 1];
  size_t count = 0, size = 0;
  if (point->reason)
    texts[count++] = &point->reason;
  for (int field = 0; field < TR_FIELD_COUNT; field++) {
    tr_value *value = &point->row.values[field];
    if (value->given && tr_fields[field].type == TR_TYPE_TEXT &&
        value->text != asked->values[field].text)
      texts[count++] = &value->text;
  }
  for (size_t i = 0; i < count; i++)
    size += strlen(*texts[i]) + 1;
  if (size > point->text_capacity) {
    free(point->texts);
    point->texts = malloc(2 * size);
    point->text_capacity = point->texts ? 2 * size : 0;
    if (!point->texts)
      return tr_fail(error, "out of memory");
  }
  char *next = point->texts;
  for (size_t i = 0; i < count; i++) {
    size_t length = strlen(*texts[i]) + 1;
    *texts[i] = memcpy(next, *texts[i], length);
    next += length;
  }
  return true;
}

bool tr_point_answer(tr_sweep_point *point, tr_workspace *workspace, const tr_question *question,
                     tr_error *error) {
  tr_answer answer;
  bool answered = tr_ask(workspace, question, (tr_ask_options){0}, &answer, error);
  if (!answered && error->status != TR_IMPOSSIBLE)
    return false;
  point->row = *(answered ? &answer.row : &question->row);
  point->reason = answered ? NULL : error->message;
  return keep_texts(point, &question->row, error);
}
