import { Readable } from 'node:stream';
import { CATALOG, Digest, Refusal } from '@replab/contracts';
import { z } from 'zod';
import { TO } from '../addresses.ts';
import { Named } from '../api/schemas.ts';
import { auditBadge, replicationBadge } from '../badges.ts';
import { catalogCsv } from '../catalog-csv.ts';
import { feedOf } from '../feeds.ts';
import { openProject } from '../reading/project.ts';
import { HIDDEN, type App } from './app.ts';
import { sendAsset } from './assets.ts';
import { typeOfFile } from './file-types.ts';
import { inputOf, viewOf } from './views.ts';

/** What is no page and no JSON: feeds, the CSV, badges, assets, and projects' own files. */
export function fileRoutes(app: App): void {
  for (const format of ['atom', 'rss'] as const) {
    const schema = {
      summary: `The replications that ended last, as ${format === 'atom' ? 'Atom' : 'RSS'}`,
      operationId: format,
    };
    app.get(`/${TO[format]}`, { schema }, async (request, reply) => {
      const feed = await feedOf(viewOf(request.visit, request), format);
      return reply.type(`application/${format}+xml; charset=utf-8`).send(feed);
    });
  }
  app.get('/catalog.csv', HIDDEN, (request, reply) => {
    const rows = catalogCsv(request.visit, CATALOG.replications.question.parse(inputOf(request)));
    return reply.type('text/csv; charset=utf-8').send(Readable.from(rows));
  });
  for (const [kind, make] of [
    ['replications', replicationBadge],
    ['audits', auditBadge],
  ] as const) {
    app.get(`/${kind}/:name/badge.svg`, HIDDEN, async ({ visit, params }, reply) => {
      const badge = await make(visit, Named.parse(params).name);
      return reply.type('image/svg+xml').send(badge);
    });
  }
  app.get('/assets/:name', { ...HIDDEN, config: { rateLimit: false } }, (request, reply) =>
    sendAsset(request, reply, Named.parse(request.params).name),
  );

  const Raw = Named.extend({ digest: Digest, file: z.string() });
  app.get('/replications/:name/raw/:digest/:file', HIDDEN, async ({ visit, params }, reply) => {
    const { name, digest, file } = Raw.parse(params);
    if (!(await (await openProject(visit, name)).hasFile(digest))) {
      throw new Refusal('not-found', `${name} has no such file.`, 'Look among its files.');
    }
    const type = typeOfFile(file);
    // A browser's PDF viewer does not work in a sandbox, and has an origin of its own.
    if (type === 'application/pdf')
      reply.header('content-security-policy', "frame-ancestors 'none'");
    else
      reply.header(
        'content-security-policy',
        "default-src 'none'; style-src 'unsafe-inline'; sandbox",
      );
    if (!type) reply.header('content-disposition', 'attachment');
    return reply
      .type(type ?? 'application/octet-stream')
      .send(Readable.from(visit.lab.bus.blobs.stream(digest), { objectMode: false }));
  });
}
