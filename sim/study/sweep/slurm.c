#include "sim/study/sweep/slurm.h"

#include "model/base/built_in.h"
#include "model/base/shell.h"
#include "model/base/text.h"
#include "sim/study/store/key.h"

#include <inttypes.h>

/* The user's text stands only after the first command, where sbatch reads no more directives. */
const char *tr_slurm_script(tr_arena *arena, const tr_slurm_job *job) {
  const char *database = tr_format(arena, "%s%s", *job->database == '/' ? "" : "./", job->database);
  uint64_t place = tr_hash_text(0, *job->database == '/'
                                       ? job->database
                                       : tr_format(arena, "%s/%s", job->folder, job->database));
  return tr_format(arena,
                   "#!/usr/bin/env bash\n"
                   "#SBATCH --job-name=tilerank\n"
                   "#SBATCH --array=0-%d\n"
                   "#SBATCH --cpus-per-task=%d\n"
                   "set -euo pipefail\n\n"
                   "tilerank=%s\nfolder=%s\nsweep=%s\ndatabase=%s\nshards=%d\n"
                   "merge_name=tilerank-merge-%012" PRIx64 "\n\n%s",
                   job->shards - 1, job->threads, tr_shell_quoted(arena, job->program),
                   tr_shell_quoted(arena, job->folder), tr_shell_quoted(arena, job->sweep),
                   tr_shell_quoted(arena, database), job->shards, place >> 16,
                   tr_built_in_text("sim/study/sweep/slurm.bash"));
}
