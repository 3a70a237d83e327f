/* tilerank frameworks: the built-in frameworks, or one framework as a complete file. */
#include "model/base/integer.h"
#include "model/machine/key.h"
#include "sim/cli/command.h"
#include "sim/cli/print.h"
#include "sim/ops/launch/facts.h"
#include "sim/study/catalog.h"

#include <stdio.h>

static bool list_frameworks(tr_arena *arena, tr_catalog *catalog, tr_error *error) {
  tr_node *rows = tr_node_new(arena, TR_NODE_LIST);
  for (const char *const *name = tr_framework_names(arena); *name; name++) {
    const tr_framework *framework = tr_catalog_framework(catalog, *name, error);
    if (!framework)
      return false;
    tr_node *row = tr_add_node(arena, rows, NULL, TR_NODE_MAP);
    tr_add_text(arena, row, "name", framework->name);
    tr_add_text(arena, row, "release", framework->release ? framework->release : "");
    tr_add_text(arena, row, "description", framework->description ? framework->description : "");
  }
  tr_print_table(arena, rows);
  return true;
}

static void add_meaning(tr_arena *arena, tr_node *rows, const char *heading, const char *name,
                        const char *meaning) {
  tr_node *row = tr_add_node(arena, rows, NULL, TR_NODE_MAP);
  tr_add_text(arena, row, heading, name);
  tr_add_text(arena, row, "meaning", meaning);
}

static bool print_keys(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  (void)arguments, (void)error;
  const tr_key *const tables[] = {tr_framework_keys, tr_software_keys};
  tr_node *keys = tr_node_new(arena, TR_NODE_LIST), *facts = tr_node_new(arena, TR_NODE_LIST);
  for (int i = 0; i < TR_COUNT(tables); i++)
    for (const tr_key *key = tables[i]; key->path; key++)
      add_meaning(arena, keys, "key", key->path, key->help);
  for (const tr_fact *fact = tr_facts; fact->name; fact++)
    add_meaning(arena, facts, "fact", fact->name, fact->help);
  puts("\nThe keys of a framework file, beside base, limits, pins, define, command and suggest:");
  tr_print_table(arena, keys);
  puts("\nWhat its expressions can name, beside the fields of a step and its own definitions:");
  tr_print_table(arena, facts);
  return true;
}

static bool run(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  tr_catalog *catalog = tr_catalog_new(arena);
  if (!arguments->operands.count)
    return list_frameworks(arena, catalog, error);
  const tr_framework *framework =
      tr_catalog_framework(catalog, arguments->operands.items[0], error);
  if (framework)
    fputs(tr_framework_format(arena, framework), stdout);
  return framework;
}

const tr_command tr_frameworks_command = {
    .name = "frameworks",
    .usage = "[NAME|FILE]",
    .summary = "list the built-in training frameworks, or print one as a complete file",
    .example = "megatron > mine.yaml",
    .options = (const tr_option[]){{0}},
    .most_operands = 1,
    .run = run,
    .more_help = print_keys,
};
