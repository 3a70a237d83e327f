#include "sim/study/explore/leaders.h"

#include <math.h>

static const tr_rated_layout hopeless = {.time_us = INFINITY, .peak_bytes = INT64_MAX, .split = -1};

static bool beats(const tr_rated_layout *a, const tr_rated_layout *b) {
  return tr_compare_rated_layouts(a, b) < 0;
}

static tr_ranking empty_ranking(tr_arena *arena, int count) {
  tr_ranking none = {TR_ARRAY(arena, tr_rated_layout, count), count};
  for (int i = 0; i < count; i++)
    none.places[i] = hopeless;
  return none;
}

tr_leaders tr_no_leaders(tr_arena *arena, tr_reach reach, int top) {
  tr_leaders none = {reach, false, empty_ranking(arena, top), empty_ranking(arena, top)};
  for (int merit = 0; merit < TR_MERITS; merit++)
    none.merit_bests[merit] = hopeless;
  return none;
}

int tr_add_split(tr_arena *arena, tr_leaders *leaders) {
  *TR_PUSH(arena, &leaders->split_bests) = hopeless;
  return (int)leaders->split_bests.count - 1;
}

static bool reaches(const tr_rated_layout *candidate, tr_ranking among) {
  return beats(candidate, &among.places[among.count - 1]);
}

/* It pushes out the last, or with `by_split`, the one of its own split. */
static void insert(tr_ranking among, const tr_rated_layout *candidate, bool by_split) {
  if (!reaches(candidate, among))
    return;
  int place = 0;
  while (place < among.count - 1 && !(by_split && among.places[place].split == candidate->split))
    place++;
  for (; place && beats(candidate, &among.places[place - 1]); place--)
    among.places[place] = among.places[place - 1];
  among.places[place] = *candidate;
}

static bool leads_in(const tr_leaders *leaders, const tr_rated_layout *layout, unsigned merit) {
  return tr_has_merit(layout, merit) && beats(layout, &leaders->merit_bests[merit]);
}

void tr_add_to_leaders(tr_leaders *leaders, const tr_rated_layout *estimated) {
  tr_rated_layout *split_best = &leaders->split_bests.items[estimated->split];
  leaders->has_any = true;
  insert(leaders->layouts, estimated, false);
  for (unsigned merit = 1; merit < TR_MERITS; merit++)
    if (leads_in(leaders, estimated, merit))
      leaders->merit_bests[merit] = *estimated;
  if (beats(estimated, split_best)) {
    insert(leaders->splits, estimated, true);
    *split_best = *estimated;
  }
}

static bool leads_in_a_merit(const tr_leaders *leaders, const tr_rated_layout *bound) {
  for (unsigned merit = 1; merit < TR_MERITS; merit++)
    if (leads_in(leaders, bound, merit))
      return true;
  return false;
}

bool tr_is_worth_a_look(const tr_leaders *leaders, const tr_rated_layout *bound) {
  if (leaders->reach == TR_FIND_ANY)
    return !leaders->has_any;
  if (leaders->reach == TR_FIND_A_FIT)
    return bound->fits && !leaders->layouts.places[0].fits;
  return leaders->reach == TR_FIND_ALL || reaches(bound, leaders->layouts) ||
         leads_in_a_merit(leaders, bound) ||
         (beats(bound, &leaders->split_bests.items[bound->split]) &&
          (leaders->reach == TR_FIND_EACH_SPLIT || reaches(bound, leaders->splits)));
}
