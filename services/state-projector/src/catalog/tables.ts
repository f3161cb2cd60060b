import type {
  AuditItem,
  BenchItem,
  Digest,
  ListedKind,
  ReplicationItem,
  Role,
} from '@replab/contracts';

/** Raise it with any change to the tables, to the functions, or to what a history puts in them. */
export const CATALOG_VERSION = 2;

/** In every table, `name` is that of the history from which the row comes. */
interface Row {
  readonly name: string;
}

export interface Tables {
  replications: Omit<ReplicationItem, 'peer_review'> & {
    review: string | null;
    grade: string | null;
  };
  claims: Row & {
    place: number;
    id: string;
    statement: string;
    source: string;
    headline: boolean;
    expected: string | null;
    measured: string | null;
    verdict: string | null;
    reason: string | null;
  };
  sessions: Row & {
    event: number;
    role: Role;
    step: string;
    phase: string | null;
    attempt: number;
    driver: string;
    outcome: string | null;
    cause: string | null;
    tokens: number;
    cost_usd: number | null;
    started: string;
    ended: string | null;
    seconds: number | null;
    /** Of the event that started it, which a copy shares with its original. */
    digest: Digest;
  };
  jobs: Row & {
    place: number;
    id: string;
    phase: string;
    script: string;
    partition: string | null;
    state: string;
    ended: boolean;
    exit_code: number | null;
    seconds: number;
    gpu_hours: number;
    /** Likewise, of the event that ended it. */
    digest: Digest | null;
  };
  audits: AuditItem;
  benchmarks: BenchItem;
  unreadable: Row & { kind: ListedKind; problem: string };
  /** What a page shows of each item, ready to send. */
  cards: Row & { kind: ListedKind; item: ReplicationItem | AuditItem | BenchItem };
  search: Row & {
    kind: ListedKind;
    /** In milliseconds. */
    listed: number;
    finished: number | null;
    head: string;
    /** Undefined keeps those that are stored, whose `source` is the same. */
    words: string | undefined;
    source: string | null;
  };
}

export type Rows = { readonly [Table in keyof Tables]?: readonly Tables[Table][] };

/** The tables that are meant for people too, by the kind of history that fills them. */
export const TABLES_OF = {
  replication: ['replications', 'claims', 'sessions', 'jobs'],
  audit: ['audits'],
  bench: ['benchmarks'],
} as const;

const NAME = 'name text collate "C" not null';

export function tableDefinitions(schema: string): string {
  return `
    create table ${schema}.replications (
      ${NAME} primary key, paper text not null, scope text not null, tags text[] not null,
      status text not null, checkpoint text, phase text, result text, review text, grade text,
      claims_total int not null, claims_replicated int not null,
      tokens bigint not null, cost_usd float8, gpu_hours float8 not null,
      created timestamptz not null, updated timestamptz not null, finished timestamptz,
      public boolean not null
    );
    create table ${schema}.claims (
      ${NAME}, place int, id text not null, statement text not null, source text not null,
      headline boolean not null, expected text, measured text, verdict text, reason text,
      primary key (name, place)
    );
    create table ${schema}.sessions (
      ${NAME}, event int, role text not null, step text not null, phase text, attempt int not null,
      driver text not null, outcome text, cause text, tokens bigint not null, cost_usd float8,
      started timestamptz not null, ended timestamptz, seconds float8,
      digest text collate "C" not null,
      primary key (name, event)
    );
    create table ${schema}.jobs (
      ${NAME}, place int, id text not null, phase text not null, script text not null,
      partition text, state text not null, ended boolean not null, exit_code bigint,
      seconds float8 not null, gpu_hours float8 not null, digest text collate "C",
      primary key (name, place)
    );
    create table ${schema}.audits (
      ${NAME} primary key, title text not null, tags text[] not null, verdict text,
      failure_mode text, blocks_total int not null, blocks_ok int not null, runs int not null,
      history text[] not null, updated timestamptz not null, public boolean not null
    );
    create table ${schema}.benchmarks (
      ${NAME} primary key, status text not null, source text not null, level text not null,
      agent text not null, model text, tasks_total int not null, tasks_passed int not null,
      questions_total int not null, questions_correct int not null,
      tokens bigint not null, cost_usd float8,
      started timestamptz not null, updated timestamptz not null, public boolean not null
    );
    create table ${schema}.unreadable (
      ${NAME}, kind text, problem text not null, primary key (name, kind)
    );
    create table ${schema}.cards (${NAME}, kind text, item json not null, primary key (name, kind));
    create table ${schema}.search (
      ${NAME}, kind text collate "C", listed bigint not null, finished bigint,
      head tsvector not null, words tsvector not null, source text, primary key (name, kind)
    ) with (toast_tuple_target = 1024);
    alter table ${schema}.search alter words set storage external, alter head set storage main,
      alter words set statistics 0, alter head set statistics 0;
    create index on ${schema}.search (kind, listed, name);
    create index on ${schema}.search (kind, finished, name);`;
}

/** It is made once the rows are in, which is many times quicker than keeping it up as they come. */
export function wordIndex(schema: string): string {
  // Every search would have to read through a list of pending entries.
  return `create index on ${schema}.search using gin (head, words) with (fastupdate = off)`;
}
