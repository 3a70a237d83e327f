/* torchtitan's log, whose sentences are read as the settings of its TOML. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/run/log_lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A line that holds `sign` gives the setting this value; or, without one, the word after it. */
static const struct {
  const char *sign, *name, *value;
} sentences[] = {
    {"Applied full activation checkpointing", "activation_checkpoint.mode", "full"},
    {"Applied FullAC activation checkpointing", "activation_checkpoint.mode", "full"},
    {"Applied selective activation checkpointing", "activation_checkpoint.mode", "selective"},
    {"Applied SelectiveAC activation checkpointing", "activation_checkpoint.mode", "selective"},
    {"Applied memory_budget activation", "activation_checkpoint.mode", "memory_budget"},
    {"each TransformerBlock with torch.compile", "compile.enable", "True"},
    {"Async Tensor Parallelism to the model", "parallelism.enable_async_tensor_parallel", "True"},
    {"Async TP is enabled", "parallelism.enable_async_tensor_parallel", "True"},
    {"Applied CPU Offloading to the model", "training.enable_cpu_offload", "True"},
    {"Swapped to Float8Linear layers", "model.converters", "float8"},
    {"Swapped to MXLinear layers", "model.converters", "mx"},
    {"Float8 training active with recipe", "quantize.linear.float8.recipe_name"},
    {"with enable_fsdp_float8_all_gather=", "quantize.linear.float8.enable_fsdp_float8_all_gather"},
    {"Using pipeline schedule", "parallelism.pipeline_parallel_schedule"},
};

static const char *word_at(const tr_log *log, const char *text) {
  size_t length = strcspn(text, " ,()");
  return tr_copy_text(log->arena, text, length - (length && text[length - 1] == '.'));
}

static void put_number(tr_log *log, const char *name, double number) {
  if (number > 0)
    tr_log_setting(log, name, tr_format(log->arena, "%.0f", number));
}

/* ---- The mesh */

enum { PP, REPLICATE, SHARD, CP, TP, EP, ETP, AXES };

static const struct {
  const char *logged, *name;
} axes[AXES] = {{"pp", "parallelism.pipeline_parallel_degree"},
                {"dp_replicate", "parallelism.data_parallel_replicate_degree"},
                {"dp_shard", "parallelism.data_parallel_shard_degree"},
                {"cp", "parallelism.context_parallel_degree"},
                {"tp", "parallelism.tensor_parallel_degree"},
                {"ep", "parallelism.expert_parallel_degree"},
                {"etp", "parallelism.expert_tensor_parallel_degree"}};

/* "['dp_shard', 'tp'], [4, 2]", which leaves out axes of 1. With experts dp_shard is in two parts,
 * and the inner one makes up ep together with cp and tp. */
static void read_listed_mesh(const tr_log *log, const char *names, double *sizes) {
  const char *size = tr_after(names, "], [");
  double in_ep = 0;
  for (int axis = 0; axis < ETP; axis++)
    sizes[axis] = 1;
  while (size && (names = tr_after(names, "'")) && isalpha((unsigned char)*names)) {
    const char *name = tr_copy_text(log->arena, names, strcspn(names, "'"));
    int axis = !strcmp(name, "sp") ? TP : SHARD;
    for (int known = 0; known < AXES; known++)
      axis = strcmp(axes[known].logged, name) == 0 ? known : axis;
    char *end;
    double own = strtod(size, &end);
    sizes[axis] *= own;
    in_ep = strcmp(name, "dp_shard_in_ep") == 0 ? own : in_ep;
    names = tr_after(names, "'");
    size = *end == ',' ? end + 1 : NULL;
  }
  sizes[EP] = in_ep > 0 ? in_ep * sizes[CP] * sizes[TP] : sizes[EP];
}

static void read_mesh(tr_log *log) {
  const char *mesh = tr_after(log->text, "device mesh with");
  double sizes[AXES] = {0};
  if (!mesh || !strstr(log->text, "Building"))
    return;
  if (*mesh == '[')
    read_listed_mesh(log, mesh, sizes);
  for (int axis = 0; axis < AXES; axis++)
    put_number(log, axes[axis].name,
               *mesh == '['
                   ? sizes[axis]
                   : tr_number_after(mesh, tr_format(log->arena, " %s=", axes[axis].logged)));
}

/* ---- The model */

static void read_flavor(tr_log *log, const char *text) {
  const char *name = word_at(log, text), *flavor = tr_after(text, name);
  if (!*flavor || tr_starts_with(flavor, "size:"))
    return;
  tr_log_setting(log, "model.name", name);
  tr_log_setting(log, "model.flavor", word_at(log, flavor));
}

/* "Building llama3 8B with TransformerModelArgs(dim=4096, ...)", and later its size. */
static void read_model(tr_log *log) {
  const char *arguments = tr_after(log->text, "Args(");
  if (arguments && tr_after(log->text, "Building ") && strstr(arguments, "n_layers=")) {
    read_flavor(log, tr_after(log->text, "Building "));
    for (const char *equals = arguments; (equals = strchr(equals, '=')); equals++) {
      const char *key = equals;
      while (isalnum((unsigned char)key[-1]) || key[-1] == '_')
        key--;
      tr_log_setting(log, tr_format(log->arena, "args.%.*s", (int)(equals - key), key),
                     word_at(log, equals + 1));
    }
  }
  if (strstr(log->text, " total parameters") &&
      tr_number_after(tr_after(log->text, "Model "), " size:") > 0) {
    read_flavor(log, tr_after(log->text, "Model "));
    put_number(log, "args.parameters", tr_number_after(log->text, " size:"));
  }
}

/* ---- The rest */

static void read_start(tr_log *log) {
  const char *line = log->text;
  for (int i = 0; i < TR_COUNT(sentences); i++) {
    const char *rest = tr_after(line, sentences[i].sign);
    if (rest)
      tr_log_setting(log, sentences[i].name,
                     sentences[i].value ? sentences[i].value : word_at(log, rest));
  }
  const char *pipeline = tr_after(line, "Using pipeline schedule");
  put_number(log, "pipeline.microbatches", tr_number_after(pipeline, "with"));
  put_number(log, "pipeline.stages", tr_number_after(pipeline, "microbatches and"));
  if (!strstr(line, "Trainer is initialized") && !strstr(line, "Training starts at step"))
    return;
  put_number(log, "training.local_batch_size", tr_number_after(line, "local batch size"));
  put_number(log, "training.global_batch_size", tr_number_after(line, "global batch size"));
  put_number(log, "training.seq_len", tr_number_after(line, "sequence length"));
  put_number(log, "training.seq_len", tr_number_after(line, "context length"));
  put_number(log, "training.num_tokens_per_dp_rank",
             strstr(line, "tokens per DP rank") ? tr_number_after(line, "initialized with") : 0);
  put_number(log, "training.num_tokens_per_train_step",
             tr_number_after(line, "tokens per DP rank,"));
}

/* Its memory is the peak that the allocator held. The rate was once called wps. */
static void read_steps(tr_log *log) {
  const char *label = strstr(log->text, "wps:") ? "wps:" : "tps:";
  for (const char *line = log->text, *rate; (rate = tr_after(line, label)); line = rate) {
    tr_step_report report = {(int64_t)tr_number_after(line, "step:"),
                             .tokens_per_s = tr_number_after(line, label)};
    bool is_whole = !log->is_cut || strchr(rate, ' ');
    if (!is_whole || !report.step || report.tokens_per_s == 0 || !strstr(line, "loss:") ||
        strstr(line, "validate step"))
      return;
    tr_log_report(log, report);
    if (report.step > 1)
      log->run->reserved_bytes =
          tr_max(log->run->reserved_bytes, tr_bytes_after(line, "memory:", 0x1p30));
  }
}

void tr_read_titan_line(tr_log *log) {
  read_mesh(log);
  read_model(log);
  read_start(log);
  read_steps(log);
}
