#include "model/base/text.h"

#include "model/base/integer.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { COMPARED = 96 }; /* characters of a name that count towards its distance */

char *tr_format(tr_arena *arena, const char *format, ...) {
  va_list arguments;
  char brief[256];
  va_start(arguments, format);
  int length = vsnprintf(brief, sizeof brief, format, arguments);
  va_end(arguments);
  if (length >= 0 && (size_t)length < sizeof brief)
    return tr_copy_text(arena, brief, (size_t)length);
  char *text = TR_ARRAY(arena, char, (int64_t)length + 1);
  va_start(arguments, format);
  vsnprintf(text, (size_t)length + 1, format, arguments);
  va_end(arguments);
  return text;
}

char *tr_copy_text(tr_arena *arena, const char *text, size_t length) {
  return memcpy(TR_ARRAY(arena, char, (int64_t)length + 1), text, length);
}

bool tr_ends_with(const char *text, const char *ending) {
  size_t length = strlen(text), tail = strlen(ending);
  return length >= tail && strcmp(text + length - tail, ending) == 0;
}

size_t tr_name_length(const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_')
    length++;
  return length;
}

const char *tr_file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *tr_next_line(const char *text) {
  text += strcspn(text, "\r\n");
  return text + (strncmp(text, "\r\n", 2) == 0 ? 2 : *text != 0);
}

const char *tr_utf8_end(const char *text) {
  size_t left = strlen(text);
  iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
  if ((intptr_t)decoder == -1)
    return text + left;
  char *next = (char *)text;
  wchar_t decoded[1 << 10];
  while (iconv(decoder, &next, &left, &(char *){(char *)decoded}, &(size_t){sizeof decoded}) ==
             SIZE_MAX &&
         errno == E2BIG)
    ;
  iconv_close(decoder);
  return next;
}

static int plain_letter(char letter) {
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter == '-' ? '_' : letter;
}

static bool same_letter(char a, char b) {
  return a == b || plain_letter(a) == plain_letter(b);
}

bool tr_same_name(const char *a, const char *b) {
  for (; *a && same_letter(*a, *b); a++)
    b++;
  return !*a && !*b;
}

int tr_find_name(const char *const *names, const char *typed) {
  for (int i = 0; names[i]; i++)
    if (tr_same_name(names[i], typed))
      return i;
  return -1;
}

/* The optimal string alignment distance. */
static int edit_distance(const char *a, const char *b) {
  size_t rows = strnlen(a, COMPARED), cols = strnlen(b, COMPARED);
  int64_t edits[COMPARED + 1][COMPARED + 1];
  for (size_t i = 0; i <= rows; i++)
    for (size_t j = 0; j <= cols; j++) {
      int64_t best = (int64_t)(i + j);
      if (i && j)
        best = tr_min(tr_min(edits[i - 1][j], edits[i][j - 1]) + 1,
                      edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        best = tr_min(best, edits[i - 2][j - 2] + 1);
      edits[i][j] = best;
    }
  return (int)edits[rows][cols];
}

static bool holds(const char *name, const char *part) {
  size_t same = 0;
  while (part[same] && same_letter(name[same], part[same]))
    same++;
  return !part[same] || (*name && holds(name + 1, part));
}

void tr_nearest_offer(tr_nearest *nearest, const char *name) {
  if (strlen(nearest->typed) >= 3 && holds(name, nearest->typed) &&
      (!nearest->longer || strlen(name) < strlen(nearest->longer)))
    nearest->longer = name;
  int distance = edit_distance(nearest->typed, name);
  if (!nearest->name || distance < nearest->distance) {
    nearest->name = name;
    nearest->distance = distance;
  }
}

/* A slip changes at most a third of a name. */
const char *tr_meant_name(const tr_nearest *nearest) {
  if (!nearest->name)
    return NULL;
  int64_t length = tr_max((int64_t)strlen(nearest->typed), (int64_t)strlen(nearest->name));
  if (nearest->distance <= tr_min((length + 1) / 3, 3) &&
      (nearest->distance < 2 || !nearest->longer))
    return nearest->name;
  return nearest->longer;
}

bool tr_suggest(const tr_nearest *nearest, const char *otherwise, tr_error *error) {
  if (!error)
    return false;
  const char *meant = tr_meant_name(nearest);
  size_t used = strlen(error->message), room = sizeof error->message - used;
  if (meant)
    snprintf(error->message + used, room, "; did you mean '%s'?", meant);
  else
    snprintf(error->message + used, room, "; %s", otherwise);
  return false;
}

bool tr_choose_name(const char *what, const char *const *names, const char *typed, int *index,
                    tr_error *error) {
  *index = tr_find_name(names, typed);
  if (*index >= 0)
    return true;
  tr_nearest nearest = {typed};
  char list[sizeof error->message / 2] = "";
  for (int i = 0; names[i]; i++) {
    tr_nearest_offer(&nearest, names[i]);
    size_t used = strlen(list);
    snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", names[i]);
  }
  const char *meant = tr_meant_name(&nearest);
  return meant ? tr_refuse(error, "unknown %s '%.100s'; did you mean '%s'? (valid: %s)", what,
                           typed, meant, list)
               : tr_refuse(error, "unknown %s '%.100s' (valid: %s)", what, typed, list);
}
