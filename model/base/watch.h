/* What inputs.c and task.c keep with the root of a watched arena. */
#pragma once

#include "model/base/inputs.h"
#include "model/base/map.h"
#include "model/base/task.h"

typedef struct {
  tr_task_handler *handler; /* or NULL */
  void *context;
  char name[64];                /* "" between tasks */
  double share;                 /* the most that was told */
  double part_start, part_size; /* as shares of the task */
} tr_task;

struct tr_watch {
  tr_map files; /* by device and inode */
  tr_map said;  /* the notices so far */
  tr_notice_handler *handler;
  void *context;
  tr_task task;
};
