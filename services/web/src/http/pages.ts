import { CATALOG } from '@replab/contracts';
import { z } from 'zod';
import { TO } from '../addresses.ts';
import { Named } from '../api/schemas.ts';
import { auditPage } from '../pages/audit.tsx';
import { auditsPage } from '../pages/audits.tsx';
import { benchmarkPage } from '../pages/benchmark.tsx';
import { benchmarksPage } from '../pages/benchmarks.tsx';
import { catalogPage } from '../pages/catalog.tsx';
import { comparisonPage } from '../pages/comparison.tsx';
import { figuresPage } from '../pages/figures.tsx';
import { homePage } from '../pages/home.tsx';
import { changesPage } from '../pages/replication/changes.tsx';
import { claimPage } from '../pages/replication/claim.tsx';
import { filePage } from '../pages/replication/files.tsx';
import { historyPage } from '../pages/replication/history.tsx';
import { overviewPage } from '../pages/replication/overview.tsx';
import { sessionPage } from '../pages/replication/session.tsx';
import type { Page, View } from '../parts/view.ts';
import { HIDDEN, type App } from './app.ts';
import { inputOf, sendPage, viewOf } from './views.ts';

const Count = z.coerce.number().int().positive();

export function pageRoutes(app: App): void {
  const page = <Input>(
    path: string,
    input: z.ZodType<Input>,
    make: (view: View, input: Input) => Promise<Page>,
  ) =>
    app.get(path, HIDDEN, async (request, reply) => {
      const { sequence } = request.visit.pulse;
      const view = viewOf(request.visit, request);
      return sendPage(reply, view, await make(view, input.parse(inputOf(request))), sequence);
    });
  const one = '/replications/:name';
  const { replications, audits, benchmarks } = CATALOG;

  page('/', replications.question, (view, query) =>
    view.member === undefined ? catalogPage(view, query) : homePage(view),
  );
  page('/catalog', replications.question, catalogPage);
  page(one, Named, (view, { name }) => overviewPage(view, name));
  page(`${one}/history`, Named.extend({ before: Count.optional() }), (view, { name, before }) =>
    historyPage(view, name, before),
  );
  page(`${one}/claims/:id`, Named.extend({ id: z.string() }), (view, { name, id }) =>
    claimPage(view, name, id),
  );
  page(`${one}/changes/:event`, Named.extend({ event: Count }), (view, { name, event }) =>
    changesPage(view, name, event),
  );
  page(
    `${one}/sessions/:start`,
    Named.extend({ start: Count, after: Count.optional() }),
    (view, { name, start, after }) => sessionPage(view, name, start, after),
  );
  for (const path of [`${one}/files`, `${one}/files/*`]) {
    page(path, Named.extend({ '*': z.string().default(''), at: Count.optional() }), (view, input) =>
      filePage(view, input.name, input['*'], input.at),
    );
  }
  page('/audits', audits.question, auditsPage);
  page('/audits/:name', Named.extend({ run: Count.optional() }), (view, { name, run }) =>
    auditPage(view, name, run),
  );
  page('/benchmarks', benchmarks.question, benchmarksPage);
  page('/benchmarks/:name', Named, (view, { name }) => benchmarkPage(view, name));
  page(
    '/comparison',
    z.object({ run: z.array(z.string()).or(z.string()).default([]) }),
    (view, { run }) => comparisonPage(view, [run].flat()),
  );
  page(`/${TO.figures}`, z.unknown(), figuresPage);
}
