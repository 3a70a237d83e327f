/* Slurm gives a job the variables that its #SBATCH lines ask for. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/script/shell.h"

static const struct {
  const char *option, *variables[3];
} directives[] = {
    {"--nodes", {"SLURM_NNODES", "SLURM_JOB_NUM_NODES"}},
    {"-N", {"SLURM_NNODES", "SLURM_JOB_NUM_NODES"}},
    {"--gpus-per-node", {"SLURM_GPUS_ON_NODE", "SLURM_GPUS_PER_NODE"}},
    {"--gres=gpu", {"SLURM_GPUS_ON_NODE"}},
    {"--ntasks", {"SLURM_NTASKS"}},
};

/* The whole number that follows the option at the start of the text, or NULL. */
static const char *count_after(tr_arena *arena, const char *text, const char *option) {
  if (!tr_starts_with(text, option))
    return NULL;
  text += strlen(option);
  text += strspn(text, "=: ");
  size_t digits = strspn(text, "0123456789");
  return digits && strchr(" \t\n", text[digits]) ? tr_copy_text(arena, text, digits) : NULL;
}

static void read_options(tr_shell *shell, const char *text) {
  while (!strchr("#\n", *(text += strspn(text, " \t")))) {
    for (int i = 0; i < TR_COUNT(directives); i++) {
      const char *count = count_after(shell->arena, text, directives[i].option);
      for (const char *const *name = directives[i].variables; count && *name; name++)
        if (!tr_variable_named(shell, *name)->is_fixed)
          tr_variable_named(shell, *name)->value = count;
    }
    text += strcspn(text, " \t\n");
  }
}

void tr_read_slurm_directives(tr_shell *shell, const char *text) {
  for (; *text; text = tr_next_line(text))
    if (tr_starts_with(text, "#SBATCH"))
      read_options(shell, text + strlen("#SBATCH"));
}
