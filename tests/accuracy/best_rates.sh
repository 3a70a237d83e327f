#!/usr/bin/env bash
# usage: best_rates.sh PROGRAM FILE
# Published sparse rates are the best over the batch size n. This prints a FILE of them (machine, m,
# k, density, best_tflops and any other fields) as a measurement file: each row gets the n that is
# predicted to be best and to fit, and the time that its rate means there.
set -euo pipefail
export LC_ALL=C

awk 'NR == 1 { print $0 ",op,n" }
     NR > 1 { for (n = 64; n <= 16384; n *= 4) print $0 ",sparse," n }' "$2" |
  "$1" predict /dev/stdin |
  awk -F, '
    NR == 1 { for (i = NF; i; i--) at[$i] = i }
    { question = $1; for (i = 2; i <= at["n"]; i++) question = question "," $i }
    NR == 1 { print question ",time_us"; next }
    $at["n"] == 64 { best[++points] = 0 }
    $at["fits"] == "true" && $at["n"] / $at["predicted_us"] > best[points] {
      best[points] = $at["n"] / $at["predicted_us"]
      flop = 2 * $at["m"] * $at["k"] * $at["n"] * $at["density"]
      row[points] = question "," flop / $at["best_tflops"] / 1e6
    }
    END { for (i = 1; i <= points; i++) if (i in row) print row[i] }'
