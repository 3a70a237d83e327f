/* Finds the best layout of Llama 3 8B on one node, and how long 100B tokens take with it. */
#include <stdio.h>
#include <tilerank/tilerank.h>

int main(void) {
  tr_error error;
  tr_query *query = tr_query_new("step", &error);
  tr_result *result = NULL;
  if (query && tr_query_set(query, "model", "llama3-8b", &error) &&
      tr_query_set(query, "seq", "4096", &error) &&
      tr_query_set(query, "global_batch", "32", &error) &&
      tr_query_set(query, "train_tokens", "100B", &error))
    result = tr_query_explore(query, &(tr_explore_request){.machines = "h100-sxm", .ranks = "8"},
                              &error);
  if (result)
    printf("tp %g, pp %g: %.1f days on 8 chips\n", tr_result_number(result, "tp"),
           tr_result_number(result, "pp"), tr_result_number(result, "days"));
  else
    fprintf(stderr, "explore: %s\n", error.message);
  int status = result ? 0 : 1;
  tr_result_free(result);
  tr_query_free(query);
  return status;
}
