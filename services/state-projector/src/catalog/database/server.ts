import { errorCode, explain, Refusal } from '@replab/contracts';
import { Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import type { Database, Sql } from './database.ts';

const NO_SUCH_DATABASE = '3D000';
const ALREADY_THERE = ['42P04', '23505'];
const OPTIONS = {
  application_name: 'replab',
  connectionTimeoutMillis: 5_000,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
};
const WHERE_SET = 'REPLAB_DATABASE_URL or database_url';
const AS_OWNER = 'Have the database made, in UTF8, with this user as its owner.';

/** A real Postgres server. */
export class Server implements Database {
  readonly sql: Sql;
  /** It never connects. It has read the address as the pool will. */
  private readonly target: pg.Client;

  constructor(private readonly url: string) {
    this.target = clientFor(url);
    // A connection keeps the plans of the search functions, so an idle one is worth keeping.
    const pool = new pg.Pool({ ...OPTIONS, connectionString: url, max: 6, min: 2 });
    // A connection that breaks tells its next query too. Unheard, it would end the process.
    pool.on('error', () => undefined).on('connect', (one) => one.on('error', () => undefined));
    this.sql = new Kysely({ dialect: new PostgresDialect({ pool }) });
  }

  /** Makes the database if it is not there. */
  async mend(error: unknown): Promise<boolean> {
    if (errorCode(error) !== NO_SUCH_DATABASE) return false;
    const connectionString = this.url.replace(/^([^/]*\/\/[^/?]*)[^?]*/, '$1/postgres');
    const client = new pg.Client({ ...OPTIONS, connectionString }).on('error', () => undefined);
    try {
      await client.connect();
      const name = pg.escapeIdentifier(this.target.database ?? '');
      await client.query(`create database ${name} template template0 encoding 'UTF8'`);
      return true;
    } catch (failure) {
      return ALREADY_THERE.includes(errorCode(failure) ?? '');
    } finally {
      await client.end();
    }
  }

  /** Refuses a database that the catalog could not use. One that is not there yet is no fault. */
  async probe(): Promise<{ place: string; exists: boolean }> {
    const { host, port, database = '' } = this.target;
    const place = `${database} at ${host}:${port}`;
    const asked = sql<{
      may: boolean;
    }>`select has_database_privilege(current_database(), 'create') as may`;
    const answer = await asked.execute(this.sql).catch((error: unknown) => {
      if (errorCode(error) !== NO_SUCH_DATABASE) throw this.refusalFor(error);
    });
    if (!answer || answer.rows[0]?.may) return { place, exists: Boolean(answer) };
    throw new Refusal(
      'bad-settings',
      `This user may not make schemas in the database ${place}.`,
      AS_OWNER,
    );
  }

  refusalFor(error: unknown): Refusal {
    const { host, port, database = '', password } = this.target;
    const code = errorCode(error) ?? '';
    const said = explain(error) || code;
    const reason = password ? said.replaceAll(password, '…') : said;
    const message = `The catalog cannot use the database ${database} at ${host}:${port} (${reason}).`;
    if (code.startsWith('28') || said.includes('SASL')) {
      return new Refusal('bad-settings', message, `Check the user and password in ${WHERE_SET}.`);
    }
    if (code === NO_SUCH_DATABASE || code === '42501') {
      return new Refusal('bad-settings', message, AS_OWNER);
    }
    const remedy = `Check that the server runs and that ${WHERE_SET} is right, or unset it to use the embedded database.`;
    return new Refusal('lab-unreachable', message, remedy);
  }

  tidy(): Promise<void> {
    return Promise.resolve();
  }

  close(): Promise<void> {
    return this.sql.destroy();
  }
}

function clientFor(url: string): pg.Client {
  // A bare "/", "?" or "#" in a password makes part of it the port or the path, which errors show.
  if (/^postgres(ql)?:\/\/([^/?#]*@)?[^@#]*$/i.test(url)) {
    try {
      return new pg.Client({ connectionString: url });
    } catch (error) {
      if (errorCode(error) === 'ENOENT') {
        const message = `${WHERE_SET} names a file that is not there (${explain(error)}).`;
        throw new Refusal('bad-settings', message, 'Correct its path.');
      }
    }
  }
  throw new Refusal(
    'bad-settings',
    `${WHERE_SET} is not the address of a Postgres server.`,
    'Write it like postgres://user:password@host:5432/database. In a password, write / as %2F, ? as %3F, # as %23 and @ as %40.',
  );
}
