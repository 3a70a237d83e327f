/* Fields, and rows of their values. A question is a row, and so is its answer. */
#pragma once

#include "model/base/arena.h"
#include "model/program/account.h"

#include <string.h>

/* With sides up to 2^28, a matrix's bytes fit 64 bits with room to add several. */
#define TR_MAX_SIDE (1 << 28)
#define TR_MAX_BYTES ((int64_t)1 << 50)

typedef enum {
#define TR_FIELD(id, ...) TR_##id,
#include "sim/ops/question/fields.def"
#undef TR_FIELD
  TR_FIELD_COUNT,
  TR_FIRST_ANSWER_FIELD = TR_INPUT_DIGEST, /* the fields before it can be asked */
} tr_field_id;

typedef enum { TR_TYPE_INTEGER, TR_TYPE_REAL, TR_TYPE_BOOL, TR_TYPE_TEXT } tr_field_type;

/* What a field is to those who list fields. It may have several roles. */
typedef enum {
  TR_ROLE_METHOD = 1 << 0,    /* says how the work is done, not what it is */
  TR_ROLE_RANK_AXIS = 1 << 1, /* the size of an axis of a step's mesh */
  TR_ROLE_SIZE = 1 << 2,      /* measurements vouch only for the range of it that they cover */
  TR_ROLE_VARIANT = 1 << 3,   /* and only for the values of this that they have */
  TR_ROLE_CHOSEN = 1 << 4,    /* in an answer: what a search picked */
  TR_ROLE_TIME_PART = 1 << 5, /* these add up to the time, and so do the next */
  TR_ROLE_TIME_KIND = 1 << 6,
  TR_ROLE_MEMORY_KIND = 1 << 7, /* these add up to the peak memory */
  TR_ROLE_INPUT = 1 << 8,       /* it names a file, or something built in, that the caller loads */
  TR_ROLE_RUN = 1 << 12,        /* of a whole run: it has no bearing on one step */
} tr_role;

typedef struct {
  const char *name;
  const char *help; /* for an answer column, short enough to label an axis */
  tr_field_type type;
  const char *unit;           /* "us", "bytes", "GB/s" and so on, or NULL */
  int64_t least, most;        /* of an integer */
  const char *const *choices; /* the values of an enumerated text, then NULL; else NULL */
  bool is_name;               /* a text that takes any letter case, and - for _ */
  const char *const *aliases; /* other names of the field, then NULL; else NULL */
  bool is_share;              /* a real from 0 to 1, which people read as a percentage */
  /* Reads a number that is typed with a unit or a multiple of its own; else NULL. */
  bool (*parse)(const char *text, double *value, tr_error *error);
  unsigned roles;
  tr_account account; /* of a kind or a part of the time; for a part, one that stands for it */
} tr_field;

extern const tr_field tr_fields[TR_FIELD_COUNT];

/* The first field from `from` on that has the role; TR_FIELD_COUNT if none has. */
static inline tr_field_id tr_next_with_role(tr_role role, tr_field_id from) {
  while (from < TR_FIELD_COUNT && !(tr_fields[from].roles & role))
    from++;
  return from;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TR_EACH_FIELD(field, role)                                                                 \
  for (tr_field_id field = tr_next_with_role(role, 0); field < TR_FIELD_COUNT;                     \
       field = tr_next_with_role(role, field + 1))
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
  bool given;
  union {
    int64_t integer; /* also 0 or 1 for a boolean */
    double real;
    const char *text; /* a choice or a name is in its one proper spelling */
  };
} tr_value;

typedef struct {
  tr_value values[TR_FIELD_COUNT];
} tr_row;

/* The field with this name or alias, as people type it, or -1. */
int tr_find_field(const char *typed);

/* Reads a value as typed in a flag, a cell or a sweep file. The error names the field. */
bool tr_parse_value(tr_arena *arena, tr_field_id field, const char *text, tr_value *value,
                    tr_error *error);

/* Text that tr_parse_value reads back, reals to 10 digits; empty if the value is not given. */
const char *tr_format_value(tr_arena *arena, tr_field_id field, tr_value value);

/* A value that is not given reads as 0, false or NULL. */
static inline bool tr_has(const tr_row *row, tr_field_id field) {
  return row->values[field].given;
}

static inline int64_t tr_integer(const tr_row *row, tr_field_id field) {
  return row->values[field].integer;
}

/* For a field whose limits fit an int. */
static inline int tr_int(const tr_row *row, tr_field_id field) {
  return (int)row->values[field].integer;
}

static inline bool tr_flag(const tr_row *row, tr_field_id field) {
  return row->values[field].integer != 0;
}

static inline double tr_real(const tr_row *row, tr_field_id field) {
  return row->values[field].real;
}

static inline const char *tr_text(const tr_row *row, tr_field_id field) {
  return row->values[field].text;
}

/* Is the text field given, with this value? */
static inline bool tr_is(const tr_row *row, tr_field_id field, const char *text) {
  const char *own = tr_text(row, field);
  return tr_has(row, field) && (own == text || (own[0] == text[0] && strcmp(own, text) == 0));
}

/* The index of the field's value among its choices. */
int tr_choice(const tr_row *row, tr_field_id field);

/* Also for booleans. */
static inline void tr_set_integer(tr_row *row, tr_field_id field, int64_t value) {
  row->values[field] = (tr_value){true, .integer = value};
}

static inline void tr_set_real(tr_row *row, tr_field_id field, double value) {
  row->values[field] = (tr_value){true, .real = value};
}

/* The text is not copied. NULL clears the field. */
static inline void tr_set_text(tr_row *row, tr_field_id field, const char *value) {
  row->values[field] = (tr_value){value != NULL, .text = value};
}
