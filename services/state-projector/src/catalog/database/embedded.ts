import { readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { errorCode, explain, Refusal } from '@replab/contracts';
import { Kysely, PostgresDialect, sql, type PostgresPoolClient } from 'kysely';
import type { Log } from '../log.ts';
import type { Database, Sql } from './database.ts';
import { Thread } from './thread.ts';

/** Postgres's classes for damaged data and for files that it cannot read, and a thread that broke. */
const DAMAGE = /^(XX...|58...|broken)$/;

/** PGlite in a folder, which the caller must have to itself. One that cannot be used is made anew. */
export class Embedded implements Database {
  readonly sql: Sql;
  private thread: Thread | undefined;
  private turn = Promise.resolve();

  constructor(
    private readonly folder: string,
    private readonly log: Log,
  ) {
    const pool = { connect: () => this.connect(), end: () => Promise.resolve() };
    this.sql = new Kysely({ dialect: new PostgresDialect({ pool }) });
  }

  async mend(error: unknown): Promise<boolean> {
    if (!DAMAGE.test(errorCode(error) ?? '')) return false;
    await this.inTurn(() => this.discard(error));
    return true;
  }

  refusalFor(error: unknown): Refusal {
    const message = `The catalog cannot use its database in ${this.folder} (${explain(error)}).`;
    const remedy =
      'Check that the disk has room. The folder can be deleted: it is made anew from the log.';
    return new Refusal('machine-lacks', message, remedy);
  }

  /** PGlite has no background processes. */
  async tidy(): Promise<void> {
    await sql`vacuum`.execute(this.sql);
    await sql`checkpoint`.execute(this.sql);
  }

  close(): Promise<void> {
    return this.inTurn(async () => {
      await this.thread?.send('close').catch(() => undefined);
      await this.thread?.end();
    });
  }

  /** PGlite has one session, so a transaction keeps everyone else waiting. */
  private async connect(): Promise<PostgresPoolClient> {
    const release = await this.waitForTurn();
    try {
      const thread = (this.thread ??= await this.open());
      const query = async (text: string, values: unknown[]) => ({
        command: 'SELECT',
        rows: await thread.send({ text, values }),
      });
      // Kysely's type also asks for cursors, which the catalog does not use.
      return { query, release } as unknown as PostgresPoolClient;
    } catch (error) {
      release();
      throw error;
    }
  }

  private async open(): Promise<Thread> {
    // It is written last, so a folder that was only half made lacks it.
    const mark = join(this.folder, 'made-by');
    const version = await pgliteVersion();
    if ((await readFile(mark, 'utf8').catch(() => '')) === version) {
      const thread = await Thread.start(this.folder).catch((error: unknown) => this.discard(error));
      if (thread) return thread;
    }
    await rm(this.folder, { recursive: true, force: true });
    const thread = await Thread.start(this.folder);
    await writeFile(mark, version).catch(async (error: unknown) => {
      await thread.end();
      throw error;
    });
    return thread;
  }

  private async discard(error: unknown): Promise<undefined> {
    this.log.warn(`The embedded database is damaged (${explain(error)}), and is made anew.`);
    await this.thread?.end();
    this.thread = undefined;
    await rm(this.folder, { recursive: true, force: true });
  }

  private async inTurn(work: () => Promise<unknown>): Promise<void> {
    await this.waitForTurn().then((release) => work().finally(release));
  }

  private waitForTurn(): Promise<() => void> {
    return new Promise((begin) => {
      this.turn = this.turn.then(() => new Promise((release) => begin(release)));
    });
  }
}

async function pgliteVersion(): Promise<string> {
  const main = createRequire(import.meta.url).resolve('@electric-sql/pglite');
  const text = await readFile(join(dirname(main), '..', 'package.json'), 'utf8');
  return `PGlite ${(JSON.parse(text) as { version: string }).version}\n`;
}
