/* What a Python expression stands for, where that can be known without running it: numbers,
 * strings, None, lists, dicts, earlier names, subscripts, int() and arithmetic. */
#pragma once

#include "model/base/map.h"
#include "model/base/node.h"
#include "sim/study/input/python_tokens.h"

/* `names` maps a name to its tr_node. Numbers are TR_NODE_REAL. Names share their lists and dicts,
 * as in Python: each item is a list that holds its key and one shared node. */
tr_node *tr_evaluate_python(tr_map *names, tr_tokens all);

/* A value that only running the file would tell, because of this line. */
static inline tr_node tr_unknown_at(int line) {
  return (tr_node){TR_NODE_NULL, line, .integer = 1};
}

static inline bool tr_is_unknown(const tr_node *value) {
  return value->kind == TR_NODE_NULL && value->integer;
}

static inline tr_node *tr_item_value(const tr_node *container, int64_t index) {
  return container->children.items[index]->children.items[0];
}
