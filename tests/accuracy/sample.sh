#!/usr/bin/env bash
# usage: sample.sh FILE.csv
# Prints 200 rows of a longer table whose last column is the time, in the table's own order. The rows
# are ranked by time and cut into 200 equal parts, and a seeded generator draws one from each.
set -euo pipefail
export LC_ALL=C
file=${1:?usage: sample.sh FILE.csv}

head -n 1 "$file"
awk -F, 'NR > 1 { print $NF "\t" NR "\t" $0 }' "$file" | sort -k1,1g -k2,2n |
  awk -v parts=200 -v seed=15 '
    { row[NR] = $0 }
    END {
      for (part = 0; part < parts; part++) {
        first = int(part * NR / parts)
        seed = seed * 16807 % 2147483647
        print row[1 + first + seed % (int((part + 1) * NR / parts) - first)]
      }
    }' | sort -k2,2n | cut -f 3-
