/* The table of algorithms, and the choice among them. */
#include "sim/schedule/collective/algorithm.h"

#include "model/base/text.h"

const char *const tr_collective_names[] = {"all_reduce", "all_gather", "reduce_scatter",
                                           "all_to_all", "broadcast",  "reduce",
                                           "sendrecv",   NULL};
const char *const tr_algorithm_names[] = {
    "auto",      "best", "ring",      "direct", "halving_doubling", "tree", "hierarchical",
    "in_switch", "pat",  "nvls_tree", NULL};

static tr_algorithm_builder *const builders[TR_ALGORITHM_COUNT] = {
    [TR_ALGORITHM_RING] = tr_build_ring,
    [TR_ALGORITHM_DIRECT] = tr_build_direct,
    [TR_ALGORITHM_HALVING_DOUBLING] = tr_build_halving_doubling,
    [TR_ALGORITHM_TREE] = tr_build_tree,
    [TR_ALGORITHM_HIERARCHICAL] = tr_build_hierarchical,
    [TR_ALGORITHM_IN_SWITCH] = tr_build_in_switch,
    [TR_ALGORITHM_PAT] = tr_build_pat,
    [TR_ALGORITHM_NVLS_TREE] = tr_build_nvls_tree,
};

/* Of a group's ranks, those that share a node; 1 if its stride does not divide a node. */
static int ranks_on_a_node(tr_site site) {
  if (tr_outermost_tier(site.cluster, site.group) < 1)
    return site.group.size;
  int span = site.cluster->tiers[1].span;
  return span % site.group.stride ? 1 : span / site.group.stride;
}

static tr_collective_plan start_plan(tr_site site, tr_collective spec) {
  int ranks = site.group.size;
  bool reduces = tr_reduces_blocks(spec.kind) || spec.kind == TR_REDUCE;
  bool has_own_block = !tr_is_rooted(spec.kind) && spec.kind != TR_SENDRECV;
  tr_collective_plan start = {
      {tr_collective_names[spec.kind], ranks,
       .launch = spec.without_launch || ranks == 1 ? TR_LAUNCH_NOTHING : TR_LAUNCH_COLLECTIVE,
       .transport = {TR_BY_LIBRARY, .ranks = ranks,
                     .level = (int)tr_max(tr_outermost_tier(site.cluster, site.group), 0),
                     .ranks_per_node = ranks_on_a_node(site), .bytes = spec.bytes,
                     .own_bytes = has_own_block ? spec.bytes / ranks : 0, .reduces = reduces}},
      spec};
  tr_buffer buffer = {"data", spec.rows, spec.cols, spec.element_bytes};
  tr_add_argument(&start.plan, buffer);
  buffer.name = "received";
  if (spec.kind == TR_ALL_TO_ALL)
    buffer.rows = tr_round_up(spec.rows, ranks);
  if (spec.kind == TR_ALL_TO_ALL || spec.kind == TR_SENDRECV)
    tr_add_argument(&start.plan, buffer);
  return start;
}

static bool is_candidate(tr_site site, const tr_collective_plan *start, tr_algorithm algorithm) {
  tr_algorithm asked = start->spec.algorithm;
  if (asked > TR_ALGORITHM_BEST)
    return algorithm == asked;
  return asked == TR_ALGORITHM_BEST || tr_library_has(site, start, algorithm);
}

/* The range of protocols to try; [0, 1) on a machine that has none. */
static bool find_protocols(const tr_machine *machine, const char *asked, int *first, int *end,
                           tr_error *error) {
  const tr_library *library = &machine->library;
  *first = 0;
  *end = (int)tr_max(library->protocol_count, 1);
  if (!asked)
    return true;
  if (!library->protocol_count)
    return tr_impossible(error, "protocol: %s has no library protocols", machine->name);
  const char *names[TR_MAX_PROTOCOLS + 1] = {0};
  for (int i = 0; i < library->protocol_count; i++)
    names[i] = library->protocols[i].name;
  if (!tr_choose_name("protocol", names, asked, first, error))
    return false;
  *end = *first + 1;
  return true;
}

/* Direct transfers, PAT and those through the switch have one way to travel, whatever is asked. */
static bool has_protocols(const tr_collective_plan *start, tr_algorithm algorithm) {
  return algorithm != TR_ALGORITHM_DIRECT && algorithm != TR_ALGORITHM_IN_SWITCH &&
         algorithm != TR_ALGORITHM_PAT && algorithm != TR_ALGORITHM_NVLS_TREE &&
         start->spec.kind != TR_ALL_TO_ALL && start->spec.kind != TR_SENDRECV;
}

static bool has_rings(const tr_collective_plan *start, tr_algorithm algorithm) {
  if (algorithm == TR_ALGORITHM_TREE)
    return start->spec.kind == TR_ALL_REDUCE;
  return has_protocols(start, algorithm) && algorithm != TR_ALGORITHM_HALVING_DOUBLING;
}

static const tr_collective_plan *build(tr_site site, tr_collective_plan start,
                                       tr_algorithm algorithm, int protocol, tr_error *error) {
  const tr_library *library = &tr_site_machine(site)->library;
  bool named = library->protocol_count && has_protocols(&start, algorithm);
  start.spec.algorithm = algorithm;
  start.spec.protocol = named ? library->protocols[protocol].name : NULL;
  start.spec.rings = has_rings(&start, algorithm) ? start.spec.rings : 0;
  start.plan.transport.protocol = protocol;
  return (start.spec.matrix ? tr_build_uneven : builders[algorithm])(site, &start, error);
}

static const tr_collective_plan *build_custom(tr_site site, tr_collective_plan start, int protocol,
                                              tr_error *error) {
  tr_collective_plan *made = TR_NEW(site.arena, tr_collective_plan);
  *made = start;
  made->plan.transport.protocol = protocol;
  return tr_fill_custom(site, start.spec.custom, &made->plan, TR_INT8, error) ? made : NULL;
}

const tr_collective_plan *tr_plan_collective(tr_site site, tr_collective spec, tr_error *error) {
  int first, end;
  if (!find_protocols(tr_site_machine(site), spec.protocol, &first, &end, error))
    return NULL;
  bool may_be_direct = spec.algorithm <= TR_ALGORITHM_BEST || spec.algorithm == TR_ALGORITHM_DIRECT;
  if (spec.matrix && (spec.custom || !may_be_direct)) {
    tr_impossible(error, "algorithm: a traffic matrix runs only as direct");
    return NULL;
  }
  spec.algorithm = spec.matrix ? TR_ALGORITHM_DIRECT : spec.algorithm;
  if (spec.bytes == 0)
    spec.bytes = (double)spec.rows * (double)spec.cols * (double)spec.element_bytes;
  tr_collective_plan start = start_plan(site, spec);
  if (spec.custom)
    return build_custom(site, start, first, error);
  const tr_collective_plan *fastest = NULL;
  for (tr_algorithm algorithm = TR_ALGORITHM_RING; algorithm < TR_ALGORITHM_COUNT; algorithm++) {
    if (!is_candidate(site, &start, algorithm))
      continue;
    bool varies = has_protocols(&start, algorithm);
    for (int protocol = varies ? first : 0; protocol < (varies ? end : 1); protocol++) {
      const tr_collective_plan *built = build(site, start, algorithm, protocol, error);
      if (built && (!fastest || built->plan.estimate.time_s < fastest->plan.estimate.time_s))
        fastest = built;
    }
  }
  return fastest;
}

const tr_callee *tr_add_collective(tr_site site, tr_plan *plan, tr_group group, tr_collective spec,
                                   tr_error *error) {
  const tr_collective_plan *called = tr_plan_collective(tr_site_within(site, group), spec, error);
  return called ? tr_add_callee(site.arena, plan, &called->plan, group) : NULL;
}
