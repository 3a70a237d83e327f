#include "sim/study/input/parallel_config.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "tests/support/support.h"

/* "PIPELINE TENSOR MODE", or the error. */
static const char *sizes_in(const char *name, const char *text) {
  tr_parallel_config config = {.pipeline = 1, .tensor = 1};
  tr_error error;
  if (!tr_read_parallel_config(test_arena(), scratch_file(name, text), &config, &error))
    return tr_format(test_arena(), "%s", error.message);
  return tr_format(test_arena(), "%d %d %s", config.pipeline, config.tensor,
                   tr_tensor_mode_names[config.mode]);
}

#define TENSOR "tensor=dict(size=4, mode='2d')"

Test(parallel_config, python_as_people_write_it) {
  static const char *const files[] = {
      "parallel = dict(pipeline=2, " TENSOR ")",
      "\"\"\"A run.\r\nparallel = 3\r\n\"\"\"\r\nimport os\r\nfrom a.amp import AMP_TYPE\r\n"
      "DATA = os.environ['DATA']  # parallel = (\r\nfp16 = dict(mode=AMP_TYPE.NAIVE)\r\n"
      "parallel = dict(\r\n\tpipeline=dict(size=2),\r\n    " TENSOR ",\r\n)\r\nprint(parallel)\r\n",
      "Q = 2; MODE: str = \"2d\"\nparallel = {'pipeline': (1_0 - 3 - 2) // 2, \\\n"
      "  'tensor': {'size': Q ** 2, 'mode': MODE}}\nQ = 5\n",
      "SIZES = [8, 2, 4]\nt = dict(size=SIZES[-1], mode='2d')\nparallel = dict(pipeline=9)\n"
      "def f(x):\n    parallel = x\nA = parallel = dict(pipeline=int(-2 ** 2 / -1.5), tensor=t)\n"
      "if __name__ == '__main__':\n    run(parallel['pipeline'], parallel=0)\n",
  };
  for (int i = 0; i < TR_COUNT(files); i++)
    cr_assert_str_eq(sizes_in("c.py", files[i]), "2 4 2d", "%s", sizes_in("c.py", files[i]));
}

Test(parallel_config, what_only_running_would_tell_is_refused_with_its_line) {
  static const char *const files[] = {
      "import os\nP = int(os.environ['P'])\nparallel = dict(pipeline=2 * P)",
      "P = 2\nparallel = dict(pipeline=4 if P else 2)",
      "P = 2\nP += 2\nparallel = dict(pipeline=P)",
      "P = 2\nif big: P = 4\nparallel = dict(pipeline=P)",
      "if big:\n  parallel = dict(pipeline=4)",
      "P = 2\nfor P in range(9): pass\nparallel = dict(pipeline=P)",
      "P = 2\nP, Q = 4, 4\nparallel = dict(pipeline=P)",
      "parallel = dict(pipeline=2)\nparallel['pipeline'] = 4",
      "parallel = dict(pipeline=2)\nparallel.update(pipeline=4)",
      "parallel = dict(pipeline=2)\nadjust(parallel)",
      "t = dict(size=2); parallel = dict(tensor=t)\nt['size'] = 4",
      "P = 2\nfrom base import *",
      "P = 2\nfrom base import data, parallel",
      "P = 2\nparallel = dict(**base, pipeline=2)",
      "P = 2\nparallel = dict(pipeline=P / 0)",
      "P = 2\nparallel = dict(pipeline=P",
      "P = 2\nparallel = [P;",
  };
  for (int i = 0; i < TR_COUNT(files); i++)
    cr_expect(strstr(sizes_in("c.py", files[i]), "c.py:2: "), "%s: %s", files[i],
              sizes_in("c.py", files[i]));
}

Test(parallel_config, a_file_without_the_section_is_data_parallelism) {
  cr_assert_str_eq(sizes_in("c.py", "BATCH_SIZE = 8\ndata = load('x')\n"), "1 1 1d");
  cr_assert_str_eq(sizes_in("c.json", "{\"zero\": {}, \"data\": {\"path\": \"x\"}}"), "1 1 1d");
  assert_holds(sizes_in("c.py", ""), "empty");
  assert_holds(sizes_in("c.json", "{\"pipline\": 2}"), "did you mean 'pipeline'");
  assert_holds(sizes_in("c.json", "{\"paralel\": {\"pipeline\": 2}}"), "unknown key 'paralel'");
}
