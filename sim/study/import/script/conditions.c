/* The tests of `[`, `[[` and `case`, as far as the text decides them. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/script/shell.h"

#include <fnmatch.h>
#include <string.h>

enum { LONGEST_PATTERN = 200 };

static tr_truth truth(bool value) {
  return value ? TR_YES : TR_NO;
}

static bool is_unknown(const tr_shell *shell, const char *text) {
  return tr_doubt_in(shell, text) <= TR_IS_UNKNOWN;
}

tr_truth tr_matches(const tr_shell *shell, const char *text, const char *pattern) {
  if (strcmp(pattern, "*") == 0)
    return TR_YES;
  if (is_unknown(shell, text) || is_unknown(shell, pattern) || strlen(pattern) > LONGEST_PATTERN)
    return TR_MAYBE;
  return truth(fnmatch(tr_unmarked(shell, pattern, NULL), tr_unmarked(shell, text, NULL), 0) == 0);
}

/* Asking whether a variable is empty is how scripts give it a default. */
static tr_truth is_empty(tr_shell *shell, const char *text, bool gives_default, tr_string *marks) {
  if (*tr_unmarked(shell, text, NULL))
    return is_unknown(shell, text) ? TR_MAYBE : TR_NO;
  if (!gives_default || tr_doubt_in(shell, text) != TR_IS_UNSET)
    return is_unknown(shell, text) ? TR_MAYBE : TR_YES;
  tr_concat(marks, "%s",
            tr_new_mark(shell, TR_IS_ASSUMED,
                        "the variable that is tested here is taken to "
                        "be unset; --var NAME=VALUE sets it"));
  return TR_YES;
}

static tr_truth compare(tr_shell *shell, const char *a, const char *sign, const char *b) {
  static const char *const numeric[] = {"-eq", "==",  "-ne", "!=",  "-lt", "<", "-le",
                                        "<=",  "-gt", ">",   "-ge", ">=",  NULL};
  if (!strcmp(sign, "=") || !strcmp(sign, "=="))
    return tr_matches(shell, a, b);
  if (!strcmp(sign, "!="))
    return TR_YES - tr_matches(shell, a, b);
  for (const char *const *pair = numeric; *pair; pair += 2)
    if (strcmp(pair[0], sign) == 0) {
      const char *result = tr_calculate(shell, tr_format(shell->arena, "%s %s %s", a, pair[1], b));
      return is_unknown(shell, result) ? TR_MAYBE : truth(*result != '0');
    }
  return TR_MAYBE;
}

static tr_truth test_one(tr_shell *shell, const char *const *words, int64_t count,
                         tr_string *marks) {
  bool negates = count > 1 && strcmp(*words, "!") == 0;
  words += negates;
  count -= negates;
  tr_truth result = TR_MAYBE;
  if (count == 2 && !strcmp(*words, "-z"))
    result = is_empty(shell, words[1], !negates, marks);
  else if (count == 1 || (count == 2 && !strcmp(*words, "-n")))
    result = TR_YES - is_empty(shell, words[count - 1], negates, marks);
  else if (count == 3)
    result = compare(shell, words[0], words[1], words[2]);
  for (int64_t i = 0; i < count; i++)
    if (tr_doubt_in(shell, words[i]) == TR_IS_ASSUMED)
      tr_unmarked(shell, words[i], marks);
  return negates ? TR_YES - result : result;
}

/* `and` binds more tightly than `or`. */
tr_truth tr_test(tr_shell *shell, const char *const *words, int64_t count, tr_string *marks) {
  int64_t any = TR_NO, all = TR_YES;
  for (int64_t start = 0, end = 0; end <= count; end++) {
    bool is_or = end == count || !strcmp(words[end], "||") || !strcmp(words[end], "-o");
    if (!is_or && strcmp(words[end], "&&") != 0 && strcmp(words[end], "-a") != 0)
      continue;
    all = tr_min(all, test_one(shell, words + start, end - start, marks));
    any = is_or ? tr_max(any, all) : any;
    all = is_or ? TR_YES : all;
    start = end + 1;
  }
  return (tr_truth)any;
}
