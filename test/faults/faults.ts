import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Gate } from './gates.ts';
import { RUNNERS, SERVERS, SERVICES, type Site } from './site.ts';
import type { Work } from './work.ts';

const STREAMS = [
  'REPLAB_LOG',
  'REPLAB_BLOBS',
  'REPLAB_LIVE',
  'KV_replab-leases',
  'KV_replab-state',
];

/** What a fault is given. */
export interface Scene {
  readonly site: Site;
  readonly work: Work;
  /** A seeded number of milliseconds, between so many seconds. */
  readonly between: (least: number, most: number) => number;
  readonly until: <Value>(what: string, condition: () => Value | Promise<Value>) => Promise<Value>;
  /** Sets work moving, and returns at the moment for the blow, which it notes. */
  readonly aim: (victim: string, held?: Gate) => Promise<void>;
  /** Lets the next fault begin. */
  readonly struck: () => void;
}

export interface Fault {
  /** Two faults that need the same thing do not overlap. */
  readonly needs: string[];
  readonly run: (scene: Scene) => Promise<void>;
}

/** Each returns when what it broke is mended. */
export const FAULTS: Record<string, Fault> = {
  ...Object.fromEntries(
    [...SERVICES, 'postgres'].flatMap((name) => [
      [`kill ${name}`, { needs: [name], run: (scene) => kill(scene, name) }],
      [`isolate ${name}`, { needs: [name], run: (scene) => isolate(scene, name) }],
      [`reboot ${name}`, { needs: [name], run: (scene) => reboot(scene, name) }],
    ]),
  ),
  'kill auditor': { needs: ['auditor'], run: (scene) => atWork(scene, ['auditor'], kill) },
  'reboot auditor': { needs: ['auditor'], run: (scene) => atWork(scene, ['auditor'], reboot) },
  'kill runner': { needs: ['runner'], run: (scene) => atWork(scene, RUNNERS, kill) },
  'reboot runner': { needs: ['runner'], run: (scene) => atWork(scene, RUNNERS, reboot) },
  'isolate runner': { needs: ['runner'], run: (scene) => atWork(scene, RUNNERS, isolate) },
  'isolate runner past its lease': {
    needs: ['runner'],
    run: (scene) => atWork(scene, RUNNERS, outlastLease),
  },
  'lose runner for good': { needs: [], run: (scene) => atWork(scene, RUNNERS, lose) },
  'kill leader': { needs: ['nats'], run: (scene) => atLeader(scene, kill) },
  'isolate leader': { needs: ['nats'], run: (scene) => atLeader(scene, depose) },
  'part leader from its peers': {
    needs: ['nats'],
    run: (scene) =>
      atLeader(scene, (_, name) =>
        depose(
          scene,
          name,
          SERVERS.filter((other) => other !== name),
        ),
      ),
  },
  // No service may be starting meanwhile: one that finds no server at all says so, and ends.
  'kill all servers': { needs: ['nats', 'runner', ...SERVICES], run: killAllServers },
};

async function kill({ site, aim, struck, between }: Scene, name: string, held?: Gate) {
  await aim(name, held);
  await site.daemons[name].kill({ withChildren: name === 'postgres' });
  struck();
  await setTimeout(between(0.2, 3));
  if (!SERVERS.includes(name)) await site.daemons[name].start();
}

async function isolate({ site, aim, struck, between }: Scene, name: string, held?: Gate) {
  await aim(name, held);
  const mend = await site.network.isolate(name);
  struck();
  await setTimeout(between(3, 20));
  await mend();
}

/** As when the power fails: no connection is closed. */
async function pullPlug({ site, aim, struck }: Scene, name: string, held?: Gate) {
  await aim(name, held);
  await site.network.isolate(name);
  await site.hosts[name].halt();
  struck();
}

/** It comes back with new namespaces, as a container does. */
async function reboot(scene: Scene, name: string, held?: Gate) {
  await pullPlug(scene, name, held);
  await setTimeout(scene.between(1, 4));
  await scene.site.hosts[name].boot();
  await scene.site.daemons[name].start();
}

async function lose(scene: Scene, name: string, held: Gate) {
  await pullPlug(scene, name, held);
  await moved(scene, held);
}

/** Once another runner has the step, the session ends well, and its runner comes back with the result. */
async function outlastLease(scene: Scene, name: string, held: Gate) {
  const { site, work, aim, struck, until } = scene;
  await aim(name, held);
  const mend = await site.network.isolate(name);
  struck();
  await moved(scene, held);
  work.admit(held);
  await until('the stale session to end', () =>
    existsSync(join(held.folder, 'session', 'outcome.json')),
  );
  await mend();
}

async function moved({ site, work, until }: Scene, { name, start }: Gate) {
  const has = (type: string) =>
    site.witness.events.some(
      (event) => event.name === name && event.type === type && event.number > start,
    );
  await until(`the session of ${name} to be given up`, () => has('session.interrupted'));
  await until(`another runner to take ${name}`, () => {
    // The others' places may all be taken.
    if (!has('session.started')) work.nudge();
    return has('session.started');
  });
}

/** Strikes one of those hosts that has work in hand, and moves the other work on until one has. */
async function atWork(scene: Scene, names: string[], strike) {
  const { work, until } = scene;
  let held: Gate | undefined;
  while (!held) {
    const waiting = await until(
      'work in flight',
      () => work.waiting().length > 0 && work.waiting(),
    );
    held = waiting.find(({ host }) => names.includes(host.name));
    if (!held) work.nudge();
    if (!held) await setTimeout(200);
  }
  work.reserved.add(held.host.name);
  await strike(scene, held.host.name, held);
  work.reserved.delete(held.host.name);
}

const leaderOf = async ({ witness }: Site) => (await witness.ask('cluster', STREAMS[0]))?.leader;

async function atLeader(scene: Scene, strike) {
  const { site, until } = scene;
  const leader = await until('a leader', () => leaderOf(site));
  await strike(scene, leader);
  if (strike === kill) {
    await goesOnWithout(scene, leader);
    await site.daemons[leader].start();
  }
  await allCurrent(scene);
}

async function depose(scene: Scene, name: string, from?: string[]) {
  const { network } = scene.site;
  await scene.aim(name);
  const mend = await (from ? network.part(name, from) : network.isolate(name));
  scene.struck();
  await goesOnWithout(scene, name);
  await mend();
}

/** A server stays away until every service that is up has shown that it can do without. */
async function goesOnWithout({ site, work, until }: Scene, server: string) {
  await until('another leader', async () => ![server, undefined].includes(await leaderOf(site)));
  const before = site.witness.events.length;
  await until(`a session to be scheduled, started and ended without ${server}`, () => {
    const since = site.witness.events.slice(before).map(({ type }) => type);
    const isDone = ['scheduled', 'started', 'finished'].every((end) =>
      since.includes(`session.${end}`),
    );
    if (!isDone) work.nudge();
    return isDone;
  });
}

async function killAllServers(scene: Scene) {
  const servers = SERVERS.map((name) => scene.site.daemons[name]);
  await scene.aim('all servers');
  await Promise.all(servers.map((server) => server.kill()));
  await setTimeout(scene.between(0.2, 3));
  await Promise.all(servers.map((server) => server.start()));
  await allCurrent(scene);
}

/** Three servers can spare one, so the next must not fail before this one has caught up. */
async function allCurrent({ site, until }: Scene) {
  for (const stream of STREAMS) {
    await until(`every replica of ${stream} to be current`, async () => {
      const { leader, replicas = [] } = await site.witness.ask('cluster', stream);
      return leader && replicas.filter(({ current, offline }) => current && !offline).length === 2;
    });
  }
}
