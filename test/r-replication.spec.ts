import { describe, expect, it } from 'vitest';
import { writeFiles } from './support/folders.ts';
import { newLab, turns, USUAL_TURNS } from './support/lab.ts';
import { locate, skipping } from './support/machine.ts';

const PAPER = `# A spray kills larvae

We fitted a logistic regression to the counts. Table 1 gives the log odds ratio for the spray, 1.253,
and its standard error, 0.211.
`;

const COUNTS = 'sprayed,dead,alive\n0,15,35\n1,30,20\n';
/** With two groups the fit has a closed form, so R's answers are known without R. */
const LOG_ODDS_RATIO = Math.log((30 * 35) / (20 * 15));
const STANDARD_ERROR = Math.sqrt(1 / 15 + 1 / 35 + 1 / 30 + 1 / 20);

const ANALYSIS = `counts <- read.csv("data/counts.csv")
fit <- glm(cbind(dead, alive) ~ sprayed, family = binomial, data = counts)
spray <- coef(summary(fit))["sprayed", ]
dir.create("results", showWarnings = FALSE)
writeLines(sprintf('{"slope": %.8f, "error": %.8f}', spray[1], spray[2]), "results/fit.json")
pdf("results/fit.pdf")
plot(counts$sprayed, fitted(fit))
invisible(dev.off())
`;

const claim = (id, expected) => `[[claim]]
id = "${id}"
statement = "The spray's ${id} is ${expected}"
source = "Table 1"
expected = "${expected}"
output = "results/fit.json"
key = "${id}"
inputs = ["data/counts.csv"]
`;

const put = (path, text) => `put ${path} <<'END'\n${text}END\n`;

const noR = skipping(
  'R',
  locate('Rscript') ? undefined : 'R is not installed (apt-get install r-base-core)',
);

describe.skipIf(noR)('a replication written in R', () => {
  it("runs to its verdicts: the paper's estimate holds, and its standard error does not", async () => {
    const claims = claim('slope', '1.253') + claim('error', '0.211');
    const lab = newLab({
      twists: {
        'plan:*': `usual; ${put('plan/claims.toml', claims)}`,
        'execute:*': `${put('code/fit.R', ANALYSIS)}${put('reproduce.sh', 'Rscript code/fit.R\n')}
          sh reproduce.sh; report; finish done Fitted`,
      },
    });
    writeFiles(lab.desk, { 'paper.md': PAPER, 'counts.csv': COUNTS });
    await lab.init('--involvement', 'autonomous', '--data', 'counts.csv');
    const status = await lab.json('run');

    expect(turns(status)).toEqual(USUAL_TURNS);
    expect(status).toMatchObject({ status: 'completed', result: 'partially-replicated' });
    expect(status.claims).toMatchObject([
      { id: 'slope', verdict: 'replicated', measured: expect.closeTo(LOG_ODDS_RATIO, 5) },
      { id: 'error', verdict: 'not-replicated', measured: expect.closeTo(STANDARD_ERROR, 5) },
    ]);
    expect(lab.read('results/fit.pdf')).toMatch(/^%PDF/);
  });
});
