/* Writes the field table as Python's types for keyword arguments: python_fields FILE.py. */
#include "tilerank/tilerank.h"

#include <stdio.h>
#include <string.h>

static const char head[] =
    "\"\"\"Keyword arguments, written by the build from the field table.\"\"\"\n\n"
    "from __future__ import annotations\n\n"
    "from collections.abc import Iterable\n"
    "from typing import TypedDict\n\n"
    "from ._values import Duration, Number, Range, Text, Whole\n";

typedef struct {
  const char *name, *op;
  const char *apart; /* the function's own parameters, each between spaces */
  bool takes_lists;
} keywords;

static const char *type_of(const tr_field_info *field) {
  static const char *const types[] = {[TR_WHOLE_NUMBER] = "Whole",
                                      [TR_REAL_NUMBER] = "Number",
                                      [TR_TRUTH_VALUE] = "bool | str",
                                      [TR_TEXT_VALUE] = "Text"};
  return field->unit && strcmp(field->unit, "s") == 0 ? "Duration" : types[field->kind];
}

static bool is_among(const char *names, const char *name) {
  char spaced[128];
  snprintf(spaced, sizeof spaced, " %s ", name);
  return strstr(names, spaced);
}

static void write_class(FILE *file, keywords own) {
  tr_field_info field;
  fprintf(file, "\n\nclass %s(TypedDict, total=False):\n", own.name);
  for (int i = 0; tr_describe_field(own.op, i, &field); i++) {
    if (field.is_answer || is_among(own.apart, field.name))
      continue;
    fprintf(file, "    %s%s: %s | None", field.name, strcmp(field.name, "pass") ? "" : "_",
            type_of(&field));
    if (own.takes_lists)
      fprintf(file, " | Iterable[%s | Range] | Range", type_of(&field));
    fprintf(file, "\n    \"\"\"%s.\"\"\"\n", field.help);
  }
}

int main(int count, char **words) {
  FILE *file = count == 2 ? fopen(words[1], "w") : NULL;
  if (!file) {
    fputs("usage: python_fields FILE.py, in a folder that can be written\n", stderr);
    return 1;
  }
  fputs(head, file);
  write_class(file, (keywords){"SimFields", NULL, " op machine "});
  write_class(file, (keywords){"ExploreFields", "step", " machine ranks price "});
  write_class(file, (keywords){"SweepFields", NULL, "", true});
  return fclose(file) != 0;
}
