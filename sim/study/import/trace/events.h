/* The JSON of a PyTorch profiler trace, as a stream: only one event is a tree at a time. */
#pragma once

#include "model/base/node.h"
#include "sim/study/import/source.h"

/* Does a file's first piece open a trace? */
bool tr_looks_like_trace(const char *start);

/* The tree's scalars are text, and it lasts until the handler returns. */
typedef bool tr_event_handler(void *context, const tr_node *event, tr_error *error);

/* Hands over every event but Python's frames. Returns a map of the file's other keys. Refuses a
 * file that is cut short or goes on without end; the error leaves naming it to the caller. */
const tr_node *tr_stream_events(tr_arena *arena, tr_source *source, tr_event_handler *handler,
                                void *context, tr_error *error);

/* The child under exactly this key, or NULL. Quicker than tr_node_get. */
const tr_node *tr_member(const tr_node *map, const char *key);

/* "" or `otherwise` if the node is missing or of another kind. */
const char *tr_event_text(const tr_node *node);
int64_t tr_event_integer(const tr_node *node, int64_t otherwise);
