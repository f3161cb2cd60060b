import type { Lab } from '@replab/host';
import { databaseUrl } from './address.ts';

/** Tries the lab's Postgres server, and changes nothing there. Undefined if the lab has none. */
export async function probeDatabase(lab: Pick<Lab, 'env' | 'settings'>) {
  const url = databaseUrl(lab);
  if (!url) return undefined;
  const server = new (await import('./server.ts')).Server(url);
  return server.probe().finally(() => server.close());
}
