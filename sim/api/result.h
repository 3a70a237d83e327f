/* A result is a copy of what a call has found, and depends on nothing else. */
#pragma once

#include "model/base/node.h"
#include "sim/api/entry.h"
#include "sim/ops/question/field.h"

typedef struct {
  tr_arena *arena;               /* for the work; freed once the copy is made */
  tr_row row;                    /* for tr_result_number and tr_result_text; may stay empty */
  tr_node *tree;                 /* for tr_result_json: a map */
  TR_LIST(const char *) notices; /* what a command would print aside; they join the tree's notes */
} tr_finding;

typedef bool tr_finder(void *context, tr_finding *found, tr_error *error);

/* Runs `find` as tr_api_make would. NULL if it fails. */
tr_result *tr_api_find(tr_finder *find, void *context, tr_error *error);

void tr_add_notice(void *finding, const char *notice);
