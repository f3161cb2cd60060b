import { expect, it } from 'vitest';
import { isDocument, ownerOf, pdfBeside } from './layout.ts';

it.each([
  ['lab', 'paper/a.pdf', 'comments/a', 'Evidence/a', '.replication-state.toml', '.gitattributes'],
  ['advisor', 'plan', 'plan/claims.toml', 'PLAN/claims.toml', 'reviews/a.md', 'final/report.tex'],
  ['reviewer', 'peer-review/review.md'],
  ['ra', 'reports/a.md', 'reproduce.sh', 'data/a', 'upstream/plan/a', 'planets', 'constructor'],
])('the %s writes %s and its like', (owner, ...paths) => {
  expect(paths.filter((path) => ownerOf(path) !== owner)).toEqual([]);
});

it('plans, reports and reviews get a PDF beside them; other Markdown does not', () => {
  const documents = ['plan/plan.md', 'reports/a.md.md', 'final/report.tex', 'evidence/verdicts.md'];
  const others = ['README.md', 'upstream/reports/a.md', 'reports/x/a.md', 'paper/paper.md'];
  expect([...documents, ...others].filter(isDocument).map(pdfBeside)).toEqual([
    'plan/plan.pdf',
    'reports/a.md.pdf',
    'final/report.pdf',
    'evidence/verdicts.pdf',
  ]);
});
