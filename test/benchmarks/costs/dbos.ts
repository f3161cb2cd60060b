import { mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { startPostgres } from '../../support/postgres.ts';
import { insist, run } from './measure.ts';
import type { Site } from './site.ts';

/** It is installed for each run, so that it is no dependency of the project. */
export const DBOS_PACKAGE = '@dbos-inc/dbos-sdk@5.3.0';

/** DBOS Transact with its own defaults, on a Postgres server that syncs each commit. */
export async function startDbos(site: Site) {
  const folder = join(site.folder, 'peers');
  mkdirSync(folder);
  await run('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', DBOS_PACKAGE]);
  const { DBOS } = createRequire(join(folder, 'package.json'))('@dbos-inc/dbos-sdk');
  const postgres = await startPostgres({ syncs: true });
  site.defer(postgres.stop);
  insist('fsync', (await postgres.query('show fsync'))[0].fsync, 'on');

  const steps = async (count: number, result: unknown) => {
    for (let done = 0; done < count; done++)
      await DBOS.runStep(async () => result, { name: 'step' });
  };
  const workflow = DBOS.registerWorkflow(steps, { name: 'steps' });
  const systemDatabaseUrl = postgres.urlOf('postgres').replace('@/', '@localhost/');
  DBOS.setConfig({ name: 'benchmark', systemDatabaseUrl, logLevel: 'error' });
  await DBOS.launch();
  // DBOS takes any `this` for an instance of its own.
  return { workflow: workflow.bind(undefined), stop: () => DBOS.shutdown().finally(postgres.stop) };
}
