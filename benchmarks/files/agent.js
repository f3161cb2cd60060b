/**
 * A shell agent for the benchmark's replication. Its first `execute` writes the files, its second
 * changes one, and every later session checks them all against their checksums.
 * @param {{ bytes: number, files: number }} size
 */
export function agentScript({ bytes, files }) {
  return String.raw`#!/bin/sh
set -e
finish() { printf '{"outcome": "%s", "summary": "Done"%s}' "$1" "$2" > /session/outcome.json; }
mkdir -p plan reports reviews
[ ! -e data/sums ] || sha256sum --check --quiet data/sums

case "$REPLAB_STEP:$REPLAB_ATTEMPT" in
  plan:*)
    echo 'Make the data.' > plan/plan.md
    printf '%s\n' '[[claim]]' 'id = "made"' 'statement = "It is made"' 'source = "Table 1"' \
      'expected = true' 'output = "results/made.json"' 'key = "made"' \
      'inputs = ["data/large.bin"]' > plan/claims.toml
    finish done ;;
  workplan:*)
    echo 'One phase.' > plan/workplan.md
    finish done ', "phases": [{"id": "data", "title": "Data"}]' ;;
  execute:1)
    mkdir -p data results/small
    head -c ${bytes} /dev/urandom > data/large.bin
    head -c ${files * 1000} /dev/urandom | split -b 1000 -a 6 -d - results/small/part-
    find data/large.bin results -type f -exec sha256sum {} + > data/sums
    printf '# Summary\n# Method\n# Results\n# Deviations\n' > reports/data.md
    finish done ;;
  execute:*)
    echo 'None.' >> reports/data.md
    finish done ;;
  review:1)
    echo 'Once more.' > reviews/data.md
    finish revise ;;
  review:*)
    date > reviews/data.md
    finish ask-human ;;
esac
`;
}
