/* The `parallel` section of a Colossal-AI configuration: its config.py, or JSON or YAML such as
 *
 *   {"parallel": {"pipeline": 2, "tensor": {"size": 8, "mode": "2.5d", "depth": 2}}}
 *
 * The file may also be the section alone, or lack it. A size is an integer or an object with
 * `size`. */
#pragma once

#include "model/base/arena.h"
#include "model/layout/tensor_grid.h"

typedef struct {
  int data; /* 0 if not given; Colossal-AI works it out and ignores this one */
  int pipeline, tensor;
  tr_tensor_mode mode;
  int depth; /* 0 if not given */
} tr_parallel_config;

/* A key that the file lacks leaves its member as it is. */
bool tr_read_parallel_config(tr_arena *arena, const char *path, tr_parallel_config *config,
                             tr_error *error);

/* Takes `none` as 1d, whose only group is the tensor group. */
bool tr_parse_tensor_mode(const char *text, tr_tensor_mode *mode, tr_error *error);
