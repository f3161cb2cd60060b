import { join } from 'node:path';
import type { Lab } from '@replab/host';
import { databaseUrl } from './database/address.ts';
import type { Database } from './database/database.ts';
import { Desk } from './desk.ts';
import { Keeper } from './keeper.ts';
import type { Log } from './log.ts';

export async function openDesk(lab: Lab, log: Log): Promise<Desk> {
  return new Desk(lab, new Keeper(lab, await openDatabase(lab, log), log));
}

async function openDatabase(lab: Lab, log: Log): Promise<Database> {
  const url = databaseUrl(lab);
  if (url) return new (await import('./database/server.ts')).Server(url);
  const { Embedded } = await import('./database/embedded.ts');
  return new Embedded(join(await lab.home.privateFolder(), 'catalog'), log);
}
