import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CATALOG, encodeText } from '@replab/contracts';
import { due } from '@replab/replication';
import { copyHistory } from '@replab/replication-store';
import { digestOf } from '@replab/workspace';
import { sql } from 'kysely';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { populate, tagOfRank, wordOfRank } from '../../../../test/benchmarks/populate.ts';
import { dyingAfter, history, note, PATIENTLY } from '../../../../test/support/bus.ts';
import { addAudit, addBenchRun, labToList } from '../../../../test/support/catalog.ts';
import * as facts from '../../../../test/support/facts.ts';
import { writeFiles } from '../../../../test/support/folders.ts';
import { lacksPostgres, PASSWORD, startPostgres } from '../../../../test/support/postgres.ts';
import { Embedded } from './database/embedded.ts';
import { Server } from './database/server.ts';
import { Desk } from './desk.ts';
import { listEditions } from './editions.ts';
import { Keeper } from './keeper.ts';
import { Scribe } from './scribe.ts';
import { CATALOG_VERSION } from './tables.ts';

const TABLES = [
  'replications',
  'claims',
  'sessions',
  'jobs',
  'audits',
  'benchmarks',
  'unreadable',
  'cards',
  'search',
];
const NO_POSTGRES = lacksPostgres();
const newLog = () => ({ info: vi.fn(), warn: vi.fn(), error: vi.fn() });
const said = (level) => level.mock.calls.map((words) => words.at(-1)).join('\n');
const latex = (body) => `\\documentclass{article}\n\\begin{document}\n${body}\n\\end{document}\n`;

/** A keeper on a database that outlives it. */
function keep(lab, database, version = CATALOG_VERSION) {
  const log = newLog();
  const lent = Object.assign(Object.create(database), { close: async () => undefined });
  const keeper = new Keeper(lab, lent, log, version);
  onTestFinished(() => keeper.stop());
  const desk = new Desk(lab, keeper);
  const reply = async (topic, question = {}, asking = {}) => {
    const sequence = await lab.bus.log.lastSequence();
    return desk.answer({ topic, question, publicOnly: false, sequence, waitMs: 60_000, ...asking });
  };
  const ask = async (topic, question?, asking?) => {
    const { answer, behind } = await reply(topic, question, asking);
    expect(behind).toBe(false);
    return CATALOG[topic].answer.parse(answer);
  };
  const names = async (question?, asking?) =>
    (
      await ask('replications', typeof question === 'string' ? { q: question } : question, asking)
    ).items.map(({ name }) => name);
  /** Every row of the live edition. */
  const dump = async () => {
    await names();
    const tables = {};
    for (const table of TABLES) {
      const { rows } =
        await sql`select to_json(t) as row from ${sql.id(keeper.live.schema, table)} t order by t::text collate "C"`.execute(
          database.sql,
        );
      tables[table] = rows.map(({ row }) => row);
    }
    return tables;
  };
  return { keeper, desk, log, reply, ask, names, dump };
}

/** The same lab, but what it has read of a replication is held back while the gate is shut. */
function gated(lab) {
  const gate = { opened: Promise.resolve(), open: () => undefined, waiting: 0 };
  const shut = () => (gate.opened = new Promise((resolve) => (gate.open = resolve)));
  const read = async (...words) => {
    const events = await lab.bus.log.read(...words);
    if (words[0].kind !== 'replication') return events;
    gate.waiting++;
    await gate.opened;
    return events;
  };
  const bus = { ...lab.bus, log: Object.assign(Object.create(lab.bus.log), { read }) };
  return {
    gate,
    shut,
    lab: Object.assign(Object.create(lab), { bus, store: new lab.store.constructor(bus) }),
  };
}

let postgres;
beforeAll(async () => {
  if (!NO_POSTGRES) postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

describe.each(['PGlite', ...(NO_POSTGRES ? [] : ['Postgres'])])('on %s', (engine) => {
  const opening = newLog();
  let database, folder;
  const run = async (text) => (await sql.raw(text).execute(database.sql)).rows;
  const schemas = async () =>
    (await run("select nspname from pg_namespace where nspname like 'replab%' order by 1")).map(
      ({ nspname }) => nspname,
    );
  const dropAll = async () => {
    for (const schema of await schemas()) await run(`drop schema ${schema} cascade`);
  };
  const newLab = async () => (await dropAll(), labToList());

  beforeAll(async () => {
    if (engine === 'Postgres') {
      await postgres.query('create database replab');
      database = new Server(postgres.url);
      return;
    }
    // A first start is slow, so the one start of this file is on a damaged folder.
    folder = mkdtempSync(join(tmpdir(), 'replab-pglite-'));
    const { version } = JSON.parse(
      readFileSync('node_modules/@electric-sql/pglite/package.json', 'utf8'),
    );
    writeFiles(folder, {
      'made-by': `PGlite ${version}\n`,
      PG_VERSION: '18\n',
      'global/pg_control': 'torn',
    });
    database = new Embedded(folder, opening);
    await schemas();
  });
  afterAll(async () => {
    await database.close();
    if (folder) rmSync(folder, { recursive: true });
  });

  if (engine === 'PGlite')
    it('makes a damaged folder anew', async () => {
      expect(said(opening.warn)).toContain('damaged');
      await database.tidy();
      expect(await run('select 1 as one')).toEqual([{ one: 1 }]);
    });

  it('has rows for claims, jobs and every session, and figures from them', async () => {
    const { lab, begin, session, spend, during, add, finish } = await newLab();
    await begin('budworm', {
      title: 'Budworm phenology',
      tags: ['ecology'],
      scope: 'x'.repeat(400),
    });
    await spend('budworm', { input_tokens: 100, cost_usd: 0.5 });
    await during('budworm', (state) => facts.interrupted(state, 'fault'));
    await spend('budworm', { output_tokens: 20, cost_usd: 0.25 });
    await session('budworm', 'done');
    await add('budworm', facts.approved);
    for (const outcome of ['done', 'failed', 'wait']) await session('budworm', outcome);
    await during('budworm', (state) =>
      facts.jobFinished(state, { state: 'TIMEOUT', exit_code: 1 }),
    );
    await finish('budworm', 'not-replicated');
    await begin('running');
    await spend('running', { input_tokens: 7, unpriced: true });

    const { ask, dump } = keep(lab, database);
    const { updatedAt } = await lab.store.load('budworm');
    expect((await ask('replications')).items).toMatchObject([
      { name: 'running', status: 'planning', tokens: 7, cost_usd: null, finished: null },
      {
        ...{
          name: 'budworm',
          paper: 'Budworm phenology',
          scope: `${'x'.repeat(299)}…`,
          status: 'completed',
        },
        ...{
          result: 'not-replicated',
          peer_review: { verdict: 'accept', grade: 'B+' },
          finished: updatedAt,
        },
        ...{ claims_total: 1, claims_replicated: 0, tokens: 120, cost_usd: 0.75, gpu_hours: 1 },
      },
    ]);
    expect(
      await run(
        'select name, outcome, cause, tokens::int, cost_usd, seconds >= 0 as timed from replab.sessions where tokens > 0 order by name, event',
      ),
    ).toEqual([
      {
        name: 'budworm',
        outcome: 'interrupted',
        cause: 'fault',
        tokens: 100,
        cost_usd: 0.5,
        timed: true,
      },
      { name: 'budworm', outcome: 'done', cause: null, tokens: 20, cost_usd: 0.25, timed: true },
      { name: 'running', outcome: null, cause: null, tokens: 7, cost_usd: null, timed: null },
    ]);
    expect(await dump()).toMatchObject({
      claims: [{ id: 'beta', expected: '-0.0456', measured: '-0.0456', verdict: 'not-replicated' }],
      jobs: [{ script: 'code/train.sh', state: 'TIMEOUT', exit_code: 1, gpu_hours: 1 }],
    });
    expect(await ask('figures')).toMatchObject({
      ...{ replications: 2, completed: 1, abandoned: 0, claims: { total: 1, replicated: 0 } },
      results: { replicated: 0, 'not-replicated': 1 },
      per_replication: { tokens: { total: 120, median: 120 }, cost_usd: { total: 0.75 } },
      per_role: [
        { role: 'advisor', tokens: { total: 120 } },
        { role: 'ra', sessions: 4, retries: 2 },
        { role: 'reviewer', sessions: 1 },
      ],
      failures: ['claim not-replicated', 'interruption fault', 'job TIMEOUT', 'session failed'].map(
        (failure) => {
          const [source, kind] = failure.split(' ');
          return { source, kind, count: 1, example: 'budworm' };
        },
      ),
    });
    expect(await ask('figures', {}, { publicOnly: true })).toMatchObject({
      ...{ replications: 0, per_role: [], failures: [] },
      per_replication: { tokens: { total: 0, median: null } },
    });
  });

  it('counts what a fork shares with its original once in a total, and in the medians of both', async () => {
    const { lab, human, begin, session, spend, during, add, finish, publish } = await newLab();
    await begin('budworm');
    await spend('budworm', { input_tokens: 100, cost_usd: 1 });
    await session('budworm', 'done');
    await add('budworm', facts.approved);
    for (const outcome of ['done', 'failed', 'wait']) await session('budworm', outcome);
    await during('budworm', (state) =>
      facts.jobFinished(state, { state: 'TIMEOUT', exit_code: 1 }),
    );
    const past = await spend('budworm', { input_tokens: 10 }).then(() => lab.store.load('budworm'));
    const events = await lab.bus.log.read(history('budworm'));
    await spend('budworm', { input_tokens: 20 });
    await finish('budworm');
    await copyHistory(lab.bus, human, {
      kind: 'fork',
      name: 'twig',
      original: 'budworm',
      events,
      keys: [],
    });
    const from = { name: 'budworm', event: events.length, digest: events.at(-1).digest };
    await lab.store.finishFork('twig', human, facts.parted(past, 'forked', { from }));
    await lab.store.change('twig', human, due);
    await spend('twig', { input_tokens: 2, cost_usd: 0.5 });
    await finish('twig');
    await publish('twig');

    const { ask, dump } = keep(lab, database);
    const figures = await ask('figures');
    expect(figures.per_replication).toMatchObject({
      tokens: { total: 132, median: 121 },
      cost_usd: { total: 1.5 },
      gpu_hours: { total: 1, median: 1 },
    });
    expect(figures.per_role).toMatchObject([
      { role: 'advisor', tokens: { total: 100, median: 100 } },
      // Three are shared, the fork begins the third again, and each has a second phase.
      { role: 'ra', sessions: 6, retries: 3, tokens: { total: 32 } },
      { role: 'reviewer', sessions: 2 },
    ]);
    expect(figures.failures.map(({ count }) => count)).toEqual([1, 1]);
    const cutOff = (await dump()).sessions.find(({ outcome }) => outcome === 'interrupted');
    expect(Date.parse(cutOff.ended)).toBe(Date.parse(past.updatedAt));
    const visitors = await ask('figures', {}, { publicOnly: true });
    expect(visitors.per_replication.tokens.total).toBe(112);
  });

  it('lists audits and graded benchmark runs, and shows visitors what is public', async () => {
    const listed = await newLab();
    const { ask } = keep(listed.lab, database);
    await addAudit(listed, 'paper', ['full', 'hard-failure']);
    await addAudit(listed, 'asked', []);
    await addBenchRun(listed, 'paper');
    expect((await ask('audits')).items).toMatchObject([
      { name: 'asked', title: 'notes.md', verdict: null, runs: 0 },
      {
        name: 'paper',
        title: 'Tidal mixing',
        history: ['full', 'hard-failure'],
        blocks_total: 2,
        blocks_ok: 1,
      },
    ]);
    expect((await ask('audits', { q: 'tidal', verdict: 'hard-failure' })).items).toHaveLength(1);
    expect((await ask('audits', { verdict: 'full' })).items).toEqual([]);
    expect((await ask('benchmarks', { q: 'codex' })).items).toMatchObject([
      {
        source: 'tasks.json',
        status: 'waiting',
        tasks_total: 2,
        tasks_passed: 1,
        questions_correct: 1,
      },
    ]);
    const visible = async (topic) => (await ask(topic, {}, { publicOnly: true })).items.length;
    await listed.publish('paper', { kind: 'audit' });
    expect([await visible('audits'), await visible('benchmarks')]).toEqual([1, 0]);
    await listed.withdraw('paper', 'audit');
    await listed.publish('paper', { kind: 'bench' });
    expect([await visible('audits'), await visible('benchmarks')]).toEqual([0, 1]);
  });

  it('finds what people type, with matches in a title first', async () => {
    const { lab, begin, session } = await newLab();
    await begin('borsch-supan_2024', {
      title: 'Börsch-Supan on the price of housing',
      tags: ['Économie'],
    });
    await begin('cjk', { title: '机器学习的复现 with GPT4', scope: 'To be or not to be' });
    await begin('report', {
      files: {
        'final/report.tex': latex(
          '% hidden\nHouses in \\emph{Z\\"urich} and Erd\\H{o}s. \\input{more} \\label{unseen}',
        ),
        'final/more.tex': 'An appendix on otters.',
        'reports/fit.md': `${'its '.repeat(600)} Housing has its price. 学机器习`,
        'peer-review/review.md': 'Unconvincing',
        'plan/plan.md': Buffer.from('Straße', 'latin1'),
        'code/fit.py': 'walrus',
      },
    });
    await session('report', 'done');
    const { names } = keep(lab, database);
    const [borsch, cjk, report] = ['borsch-supan_2024', 'cjk', 'report'];
    const expected = [
      [
        [borsch],
        'borsch',
        'BÖRSCH',
        'Bo\u0308rsch-Supan',
        'bors',
        'borsch-su',
        'supa',
        'economie',
        "Supan's",
        '2024',
      ],
      [
        [borsch],
        '"price of housing"',
        '“price of housing”',
        'housing -otters',
        'housing -"its price"',
        '"borsch',
      ],
      [
        [borsch, report],
        'housing',
        'the prices of a house',
        'borsch or otters',
        'price & !(housing):*',
      ],
      [[cjk], '机器学习', '复现', 'gpt-4', '"to be"', '-housing', 'to be'],
      [
        [report],
        'zürich',
        'erdos',
        'otter',
        'unconvincing',
        '"has its price"',
        'strasse',
        'slope -0.0456',
        'housing -supan',
      ],
      [[report, cjk, borsch], '', '  ', '-walrus'],
      [
        [],
        'hidden',
        'unseen',
        'documentclass',
        'walrus',
        '"housing price"',
        '"',
        "'",
        '\\',
        '-',
        '\0',
        '\ud800',
        'kind:replication',
      ],
    ];
    for (const [found, ...searches] of expected) {
      for (const q of searches) expect(await names(q), q).toEqual(found);
    }
    expect(await names({ tag: ' économie' })).toEqual([borsch]);
    expect(await names({ q: 'housing', stage: 'waiting' })).toEqual([report]);
    await expect(names({ after: "1.0.'" })).rejects.toMatchObject({ code: 'bad-input' });
    await expect(names('x'.repeat(201))).rejects.toMatchObject({ code: 'bad-input' });
  });

  it('hides the words of a withheld document from visitors alone', async () => {
    const { lab, begin, publish, withdraw } = await newLab();
    const files = {
      'reports/a.md': 'sea otter',
      'reports/copy.md': 'sea otter',
      'reports/b.md': 'walrus',
    };
    await begin('seals', { files });
    const { names } = keep(lab, database);
    const found = async (publicOnly) => {
      const searches = ['seals', 'walrus', '"sea otter"', 'otter walrus', 'seals -otter'];
      return (await Promise.all(searches.map((q) => names(q, { publicOnly }))))
        .map(({ length }) => length)
        .join('');
    };
    expect(await found(true)).toBe('00000');
    await publish('seals');
    expect(await found(true)).toBe('11110');
    await publish('seals', { withhold: ['reports/a.md'] });
    expect([await found(true), await found(false)]).toEqual(['11001', '11110']);
    await publish('seals', { withhold: ['no/such/file'] });
    expect(await found(true)).toBe('10001');
    await withdraw('seals');
    expect(await found(true)).toBe('00000');
  });

  it('pages through lists and searches as a plain filter and sort would', async () => {
    const { lab } = await newLab();
    await populate(lab, 40);
    const { ask, dump } = keep(lab, database);
    const { cards, search } = await dump();
    const has = (column, { name }, word) =>
      search.find((row) => row.name === name)[column].includes(`'${word}'`);
    const filters = [
      [{}, () => true],
      [{ result: 'inconclusive' }, ({ result }) => result === 'inconclusive'],
      [
        { tag: tagOfRank(2), review: 'accept' },
        (item) => item.tags.includes(tagOfRank(2)) && item.peer_review?.verdict === 'accept',
      ],
      [{ stage: 'finished' }, ({ finished }) => finished],
    ];
    let total = 0;
    for (const q of [undefined, ...[1, 30, 300, 2000].map(wordOfRank)]) {
      for (const [index, [filter, passes]] of filters.entries()) {
        const publicOnly = index === 1;
        const key = (item) =>
          `${Number(has('head', item, q))} ${filter.stage ? item.finished : item.created}`;
        const expected = cards
          .map(({ item }) => item)
          .filter(
            (item) => passes(item) && (item.public || !publicOnly) && (!q || has('words', item, q)),
          )
          .sort((a, b) => (key(a) < key(b) ? 1 : -1));
        const found = [];
        for (let after; after !== null;) {
          const page = await ask('replications', { ...filter, q, after, limit: 2 }, { publicOnly });
          found.push(...page.items);
          after = page.next;
        }
        expect(found).toEqual(expected);
        total += found.length;
      }
    }
    expect(total).toBeGreaterThan(200);
  });

  it('gives the same rows after the database is dropped, as it had from following the log', async () => {
    const listed = await newLab();
    const { lab, begin, session, spend, finish, publish } = listed;
    const first = keep(lab, database);
    for (const act of [
      () => begin('budworm', { files: { 'reports/a.md': 'otter' } }),
      () => spend('budworm', { input_tokens: 5, cost_usd: 0.1 }),
      () => publish('budworm', { withhold: ['reports'] }),
      () => session('budworm', 'done', { files: { 'plan/plan.md': 'walrus' } }),
      () => finish('budworm'),
      () => addAudit(listed, 'paper', ['full']),
      () => addBenchRun(listed, 'run'),
      () => populate(lab, 3),
    ]) {
      await act();
      await first.names();
    }
    const rows = await first.dump();
    expect(rows.cards).toHaveLength(6);
    await first.keeper.stop();
    if (engine === 'Postgres') await postgres.query('drop database replab with (force)');
    else await dropAll();
    const second = keep(lab, database);
    expect(await second.dump()).toEqual(rows);

    for (const loss of ['schema SCHEMA', 'table SCHEMA.cards', 'schema replab']) {
      const { schema } = second.keeper.live;
      await run(`drop ${loss.replace('SCHEMA', schema)} cascade`);
      await second.keeper.refresh(60_000);
      expect(await second.dump()).toEqual(rows);
      expect(await schemas()).toEqual(['replab', second.keeper.live.schema]);
    }
  });

  it('loses a batch whole with its position, and goes on from the one before', async () => {
    const { lab, begin, session } = await newLab();
    await begin('budworm');
    const first = keep(lab, database);
    const before = await first.dump();
    await first.keeper.stop();
    const [edition] = await listEditions(database.sql);
    await session('budworm', 'done');
    // It dies when the position and some of the rows have been written.
    const dying = database.sql.withPlugin({
      transformQuery: ({ node }) =>
        JSON.stringify(node).includes('"cards"') ? expect.unreachable('killed') : node,
      transformResult: async ({ result }) => result,
    });
    const last = await lab.bus.log.lastSequence();
    await expect(new Scribe(lab, dying, newLog()).advance(edition, last)).rejects.toThrow('killed');
    expect(await listEditions(database.sql)).toEqual([edition]);
    expect(await run('select status from replab.replications')).toEqual([
      { status: before.replications[0].status },
    ]);
    const second = keep(lab, database);
    expect((await second.dump()).replications).toMatchObject([{ status: 'awaiting_approval' }]);
    expect(second.keeper.live.schema).toBe(edition.schema);
  });

  it('lets no slow projector put back what a quick one has replaced', async () => {
    const { lab, begin, spend } = await newLab();
    await begin('budworm');
    const quick = keep(lab, database);
    await quick.names();
    await quick.keeper.stop();
    const [edition] = await listEditions(database.sql);
    await spend('budworm', { input_tokens: 1 });
    const slow = gated(lab);
    slow.shut();
    const late = new Scribe(slow.lab, database.sql, newLog()).advance(
      edition,
      await lab.bus.log.lastSequence(),
    );
    await vi.waitUntil(() => slow.gate.waiting > 0, PATIENTLY);
    await spend('budworm', { input_tokens: 10 });
    const both = [keep(lab, database), keep(lab, database)];
    const rows = await both[0].dump();
    slow.gate.open();
    expect(await late).toBeUndefined();
    expect(await both[1].dump()).toEqual(rows);
    expect(rows.replications).toMatchObject([{ tokens: 11 }]);
  });

  it('reads no report again for a model request', async () => {
    const { lab, begin, spend } = await newLab();
    await begin('budworm', { files: { 'plan/plan.md': 'otter' } });
    const get = vi.spyOn(lab.bus.blobs, 'get');
    const { ask } = keep(lab, database);
    for (const tokens of [1, 2, 3]) {
      await spend('budworm', { input_tokens: 1 });
      expect((await ask('replications', { q: 'otter' })).items).toMatchObject([{ tokens }]);
    }
    expect(
      get.mock.calls.filter(([digest]) => digest === digestOf(encodeText('otter'))),
    ).toHaveLength(1);
  });

  it('goes on past what it cannot read or hold, and takes up a file that is restored', async () => {
    const { lab, begin, during, spend } = await newLab();
    const many = Array.from({ length: 30_000 }, (_, rank) => wordOfRank(rank)).join(' ');
    const reports = Object.fromEntries(
      [...'abcde'].map((letter) => [`reports/${letter}.md`, many.replaceAll('k ', `${letter} `)]),
    );
    await begin('odd', { title: 'a\0b \ud800 \\ \'"', tags: ['\0', '{"}'], files: reports });
    await begin('newer');
    await begin('lost');
    const file = { mode: 'file', digest: digestOf(encodeText('otter')), size: 5 };
    await during('lost', (state) => ({
      ...facts.sessionFinished(state, 'done'),
      changes: new Map([['plan/plan.md', file]]),
    }));
    const first = keep(lab, database);
    expect(await first.names()).toEqual(['lost', 'newer', 'odd']);
    await lab.bus.log.append(
      history('newer'),
      (await lab.bus.log.read(history('newer'))).at(-1),
      note(),
    );
    await lab.bus.log.append(history('junk'), undefined, note());
    await begin('huge');
    await spend('huge', { input_tokens: 1 });
    const head = (await lab.bus.log.read(history('huge'))).at(-1);
    await lab.bus.log.append(history('huge'), head, {
      ...head.envelope,
      time: '0000-01-01T00:00:00.000Z',
    });

    expect(await first.names()).toEqual(['lost', 'odd']);
    const { unreadable, replications } = await first.dump();
    expect(unreadable.map(({ name }) => name)).toEqual(['huge', 'junk', 'lost', 'newer']);
    expect(replications.at(-1).paper).toBe('a\uFFFDb \uFFFD \\ \'"');
    expect(said(first.log.warn)).toMatch(/lost\. The stored file \w+ is missing/);
    await first.keeper.stop();
    await lab.bus.blobs.put(encodeText('otter'));
    const second = keep(lab, database);
    await second.keeper.refresh(60_000);
    expect(await second.names('otter')).toEqual(['lost']);
  });

  it('hides a copy until it is whole, and shows an import as paused', async () => {
    const { lab, human, begin, spend } = await newLab();
    await begin('budworm');
    await spend('budworm', { input_tokens: 1 });
    const events = await lab.bus.log.read(history('budworm'));
    const copying = { kind: 'import', name: 'guest', original: 'budworm', events, keys: [] };
    await copyHistory(dyingAfter(lab.bus, 3), human, copying).catch(() => undefined);
    const { names, dump } = keep(lab, database);
    expect(await names()).toEqual(['budworm']);
    await copyHistory(lab.bus, human, copying);
    expect(await dump()).toMatchObject({
      replications: [{ status: 'planning' }, { name: 'guest', status: 'paused' }],
      sessions: [{ outcome: null }, { name: 'guest', outcome: 'interrupted' }],
    });
  });

  it("never serves another log's rows, be that log shorter or longer", async () => {
    await dropAll();
    for (const count of [2, 1, 3]) {
      const { lab, begin } = await labToList();
      const own = Array.from({ length: count }, (_, index) => `of-${count}-${index}`);
      for (const name of own) await begin(name);
      const { keeper, reply, names } = keep(lab, database);
      const { answer } = await reply('replications', {}, { sequence: 0, waitMs: 0 });
      expect(own).toEqual(expect.arrayContaining(answer.items.map(({ name }) => name)));
      expect(await names()).toEqual(own.toReversed());
      await keeper.stop();
    }
  });

  it('answers from the old tables while a new version is built, and then drops them', async () => {
    const { lab, begin, publish, withdraw } = await newLab();
    for (const name of ['first', 'second']) await begin(name).then(() => publish(name));
    const old = keep(lab, database);
    await old.names();
    await old.keeper.stop();
    const slow = gated(lab);
    slow.shut();
    const { keeper, reply, names } = keep(slow.lab, database, CATALOG_VERSION + 1);
    onTestFinished(() => slow.gate.open());
    await vi.waitUntil(() => slow.gate.waiting > 0, PATIENTLY);
    expect(await names()).toEqual(['second', 'first']);
    await begin('third');
    await withdraw('first');
    const atOnce = { waitMs: 0, publicOnly: true };
    expect(await reply('replications', {}, atOnce)).toMatchObject({
      behind: true,
      answer: { items: [{ name: 'second' }] },
    });

    // What the old tables cannot give comes from as much as there is of the new.
    const { schema } = old.keeper.live;
    await run(
      `update ${schema}.cards set item = item::jsonb - 'tags'; drop table ${schema}.jobs cascade`,
    );
    expect(await reply('replications', {}, atOnce)).toMatchObject({
      behind: true,
      answer: { items: [] },
    });
    expect(await reply('figures', {}, atOnce)).toMatchObject({
      behind: true,
      answer: { replications: 0 },
    });
    slow.gate.open();
    expect(await names()).toEqual(['third', 'second', 'first']);
    expect(await schemas()).toEqual(['replab', keeper.live.schema]);
    await keeper.stop();

    const earlier = keep(lab, database);
    await expect(earlier.names()).rejects.toMatchObject({ code: 'newer-format' });
    await earlier.desk.answer({ order: 'rebuild' });
    expect(await earlier.names()).toHaveLength(3);
  });

  it('answers throughout a rebuild on demand', async () => {
    const { lab } = await newLab();
    await populate(lab, 5);
    const { keeper, desk, names, dump, log } = keep(lab, database);
    const [rows, { schema }] = [await dump(), keeper.live];
    const rebuilding = desk.answer({ order: 'rebuild' });
    while (keeper.live.schema === schema) expect(await names()).toHaveLength(5);
    await rebuilding;
    expect(await dump()).toEqual(rows);
    expect(said(log.warn) + said(log.error)).toBe('');
  });
});

describe.skipIf(NO_POSTGRES)('a server', () => {
  function open(url) {
    const database = new Server(url);
    onTestFinished(() => database.close());
    return database;
  }

  it('that crashes, or loses the database, is caught up with', async () => {
    const { lab, begin } = await labToList();
    await begin('first');
    const database = open(postgres.urlOf('fragile'));
    expect(await database.probe()).toMatchObject({ exists: false });
    const { names, keeper } = keep(lab, database);
    expect(await names()).toEqual(['first']);
    expect(await database.probe()).toMatchObject({ exists: true });
    await postgres.crash();
    await expect(names()).rejects.toMatchObject({ code: 'lab-unreachable' });
    await begin('second');
    await expect.poll(() => keeper.standing.lag, PATIENTLY).toBeGreaterThan(0);
    expect(keeper.standing.problem).toContain('cannot use the database fragile');
    await postgres.start();
    expect(await names()).toEqual(['second', 'first']);
    await expect.poll(() => keeper.standing, PATIENTLY).toMatchObject({ lag: 0, problem: null });
    await postgres.query('drop database fragile with (force)');
    expect(await names()).toEqual(['second', 'first']);
  });

  it('that cannot be used is refused with a remedy, and never with the password', async () => {
    const { lab } = await labToList();
    await postgres.query(`create user guest password '${PASSWORD}'`);
    await postgres.query("create database latin template template0 encoding 'LATIN1'");
    for (const [url, words] of [
      [postgres.url.replace(PASSWORD, `${PASSWORD}2`), 'Check the user and password'],
      [postgres.urlOf('unmade').replace('lab:', 'guest:'), 'Have the database made'],
      [postgres.urlOf('postgres').replace('lab:', 'guest:'), 'Have the database made'],
      [postgres.urlOf('latin'), 'in UTF8'],
      [`${postgres.url}/none`, 'Check that the server runs'],
      [postgres.url.replace(PASSWORD, `1/${PASSWORD}`), 'write / as %2F'],
      [postgres.url.replace('postgres', 'mysql'), 'Write it like'],
    ]) {
      const refusal = await (async () => keep(lab, open(url)).names())().catch((error) => error);
      expect(refusal.remedy).toContain(words);
      expect(refusal.message).not.toContain('sesame');
    }
    const asGuest = open(postgres.urlOf('postgres').replace('lab:', 'guest:'));
    await expect(asGuest.probe()).rejects.toThrow('may not make schemas');
  });
});
