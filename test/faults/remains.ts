import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { SYSTEM_PATH } from '../support/machine.ts';
import { unannounced, type Run } from './checks.ts';
import { DISK, type Host } from './host.ts';
import { RUNNERS, type Site } from './site.ts';
import { PATIENCE_MS, type Work } from './work.ts';

// What must hold of the hosts and the projections once all is over.

const VIEWS = ['replications', 'claims', 'sessions', 'jobs', 'unreadable'];
const STATE_FILE = '.replication-state.toml';

/** Waits for the services to catch up by themselves. If they do not, the checks say what is amiss. */
export async function settle(site: Site, work: Work) {
  const log = site.witness.events;
  const isSettled = async () => {
    for (const name of work.studies.keys()) {
      const { number } = log.findLast((event) => event.name === name);
      const { commits, state } = repositoryIn(site.hosts['git-archivist'].at('home'), name);
      const live = await site.witness.ask('liveState', name);
      if (live?.number !== number || state !== live.toml || !commits[0].includes('Completed'))
        return false;
    }
    const [{ sequence }] = await site.witness.ask(
      'query',
      'select max(sequence) as sequence from replab.editions',
    );
    return (
      Number(sequence) === log.length &&
      unannounced(site, log).length === 0 &&
      leftOver(site).length === 0
    );
  };
  await vi
    .waitUntil(() => isSettled().catch(() => false), { timeout: PATIENCE_MS, interval: 1000 })
    .catch(() => undefined);
}

export function checkNoSandboxLeft({ site }: Run) {
  expect.soft(leftOver(site), 'Processes and folders of work that has ended').toEqual([]);
}

function leftOver({ hosts, daemons }: Site) {
  const filesIn = (host: Host, area: string) => {
    const folder = host.at('home', 'lab', area);
    return existsSync(folder) ? readdirSync(folder).map((entry) => `${area}/${entry}`) : [];
  };
  return [...RUNNERS, 'auditor']
    .filter((name) => hosts[name].isUp)
    .flatMap((name) =>
      [
        ...hosts[name]
          .processes()
          .flatMap(({ pid, program }) => (pid === daemons[name].pid ? [] : `process ${program}`)),
        ...['sessions', 'work', 'sandboxes', 'unsaved'].flatMap((area) =>
          filesIn(hosts[name], area),
        ),
      ].map((thing) => `${name}: ${thing}`),
    );
}

/** Rebuilds all three from the log, the repositories in a home that never had them. */
export async function checkRebuiltEqualsLive({ site, work, blows }: Run) {
  const { hosts, witness } = site;
  const names = [...work.studies.keys()];
  const projections = async (home: string) => ({
    repositories: Object.fromEntries(names.map((name) => [name, repositoryIn(home, name)])),
    states: await Promise.all(names.map((name) => witness.ask('liveState', name))),
    rows: await Promise.all(
      VIEWS.map((view) =>
        witness.ask('query', `select to_jsonb(r) as row from replab.${view} r order by 1`),
      ),
    ),
    edition: await witness.ask('query', 'select schema from replab.editions'),
  });
  const live = await projections(hosts['git-archivist'].at('home'));
  for (const flags of [[], ['--catalog']]) {
    await site.replab(hosts.desk, 'approver', ['rebuild', ...flags], {
      REPLAB_HOME: `${DISK}/rebuilt`,
    });
  }
  const rebuilt = await projections(hosts.desk.at('rebuilt'));

  expect.soft(live.repositories, 'The repositories').toEqual(rebuilt.repositories);
  expect.soft(live.states, 'The live states').toEqual(rebuilt.states);
  expect.soft(live.rows, "The catalog's rows").toEqual(rebuilt.rows);
  expect.soft(live.rows[0], "The catalog's replications").toHaveLength(names.length);
  expect.soft(live.edition, "The catalog's schema").not.toEqual(rebuilt.edition);
  for (const { held } of blows.filter(({ kind }) => kind.includes('past its lease'))) {
    const { tickets } = live.repositories[held.name];
    expect.soft(tickets.length, 'Files that sessions signed').toBeGreaterThanOrEqual(6);
    expect.soft(tickets, 'The file of a stale session').not.toContain(held.ticket);
  }
}

function repositoryIn(home: string, name: string) {
  const cwd = join(home, 'projects', name);
  const git = (...words) =>
    execFileSync('git', words, { cwd, env: { PATH: SYSTEM_PATH }, encoding: 'utf8' })
      .split('\n')
      .filter(Boolean);
  return {
    commits: git('log', '--format=%H %s'),
    changed: git('--no-optional-locks', 'status', '--porcelain'),
    tickets: git('ls-files', '*/tickets/*').map((path) => path.split('/').at(-1)),
    state: readFileSync(join(cwd, STATE_FILE), 'utf8'),
  };
}
