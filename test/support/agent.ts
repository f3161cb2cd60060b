export const PAPER = `# Doubling works

Each of our 3 samples was doubled. Table 1 gives the total, which is 12.0 units.
`;

export const CLAIMS = `[[claim]]
id = "total"
statement = "The doubled samples add up to 12"
source = "Table 1"
expected = "12.0"
output = "results/total.json"
key = "total"
inputs = ["data/samples.txt"]
`;

const LIBRARY = String.raw`
set -e
finish() { printf '{"outcome": "%s", "summary": "%s"%s}' "$1" "$2" "$3" > /session/outcome.json; }
put() { mkdir -p "$(dirname "$1")"; cat > "$1"; }
report() { printf '# Summary\n# Method\n# Results\n# Deviations\n' | put "reports/$REPLAB_PHASE.md"; }
claims() { put plan/claims.toml <<'END'
${CLAIMS}END
}
reproduce() { put reproduce.sh <<'END'
mkdir -p results
awk '{ total += 2 * $1 } END { print "{\"total\": " total "}" }' data/samples.txt > results/total.json
END
}
ask_model() {
  NODE_EXTRA_CA_CERTS= node -e 'require("http").request(process.env.ANTHROPIC_BASE_URL + "/v1/messages", {
    method: "POST",
    headers: { "x-api-key": process.env.ANTHROPIC_API_KEY, "content-type": "application/json" },
  }, (reply) => process.exit(reply.statusCode === 200 ? 0 : 1))
    .end(JSON.stringify({ model: "m", max_tokens: 9, messages: [{ role: "user", content: "Hi" }] }))'
}
usual() {
  case "$REPLAB_STEP" in
    plan) echo 'Add up.' | put plan/plan.md; claims; finish done Planned ;;
    workplan) echo 'One phase.' | put plan/workplan.md
      finish done Scheduled ', "phases": [{"id": "add", "title": "Add up"}]' ;;
    execute) reproduce; report; finish done Added ;;
    review) echo Good. | put "reviews/$REPLAB_PHASE.md"; finish approve Good ;;
    escalation) finish retry Again ;;
    synthesis) echo 'It holds.' | put final/report.tex; finish done Written ;;
    peer-review) echo Sound. | put peer-review/review.md; finish accept Sound ', "grade": "A"' ;;
  esac
}
case "$REPLAB_ROLE" in advisor) own=plan ;; ra) own=code ;; reviewer) own=peer-review ;; esac
kept="$own/seen/$REPLAB_STEP-$REPLAB_ATTEMPT"
put "$kept.brief" < /session/brief.md
put "$kept.diff" < /session/changes.diff
`;

/**
 * A shell agent that takes a replication to its end, and commits each brief that it gets. `twists`
 * gives other commands for the turns that match a pattern of STEP:PHASE:ATTEMPT.
 */
export function shellAgent(twists: Record<string, string> = {}) {
  const cases = Object.entries(twists).map(([pattern, commands]) => `${pattern}) ${commands}\n;;`);
  const turn = '"$REPLAB_STEP:$REPLAB_PHASE:$REPLAB_ATTEMPT"';
  return ['#!/bin/sh', LIBRARY, `case ${turn} in`, ...cases, '*) usual ;;', 'esac', ''].join('\n');
}
