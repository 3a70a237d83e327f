/* Where a plan is being built for: it will run on every one of these groups of the cluster. */
#pragma once

#include "model/base/map.h"
#include "model/program/plan.h"

typedef struct {
  tr_arena *arena; /* holds the plans */
  const tr_cluster *cluster;
  tr_group group;
  bool sustained;  /* the plan is part of a long run, so the chip is at its power limit */
  bool unrated;    /* every choice is made and nobody reads the estimate, so it may be left out */
  bool asked_once; /* the memo serves the question's parts, but the whole will not come again */
  tr_group one_of; /* unless zero: only one rank of each such group makes the call */
  int caller;      /* that rank's position in the group */
  tr_map *memo; /* what has been worked out for this machine, under keys that start with a tag; or
                   NULL */
} tr_site;

/* The site of a plan that is called on `inner` groups of this site's ranks. */
static inline tr_site tr_site_within(tr_site site, tr_group inner) {
  site.group = tr_group_within(site.group, inner);
  return site;
}

static inline const tr_machine *tr_site_machine(tr_site site) {
  return site.cluster->machine;
}
