import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { FAULTS, type Scene } from './faults.ts';
import type { Gate } from './gates.ts';
import { SERVICES, type Site } from './site.ts';
import { PATIENCE_MS, type Work } from './work.ts';

const AT_ONCE = 4;
/** How far down the plan a fault may be taken from, while those before it wait. */
const LOOK_AHEAD = 5;

const times = (count: number, ...kinds: string[]) =>
  kinds.flatMap((kind) => Array(count).fill(kind));
const each = (verb: string) => [...SERVICES, 'postgres'].map((name) => `${verb} ${name}`);
/** They take longest, and need the third runner. */
const OPENING = ['isolate runner past its lease', 'lose runner for good'];

export const FORMS = {
  short: {
    ...{ replications: 4, atOnce: 4, concurrency: 1 },
    faults: [...each('kill'), 'kill runner', 'kill leader', 'isolate leader', 'isolate postgres'],
  },
  long: {
    ...{ replications: 20, atOnce: 6, concurrency: 2 },
    faults: [
      ...times(6, ...each('kill')),
      ...times(2, ...each('isolate')),
      ...each('reboot'),
      ...times(10, 'kill runner'),
      ...times(8, 'kill leader'),
      ...times(4, 'isolate leader', 'part leader from its peers', 'isolate runner'),
      ...times(2, 'kill all servers', 'reboot runner', 'isolate runner past its lease'),
    ],
  },
};

/** A fault as it landed. `held` is the work that its victim had, and `inFlight` how much the lab had. */
export interface Blow {
  readonly kind: string;
  readonly victim: string;
  readonly held: Gate | undefined;
  readonly inFlight: number;
  readonly time: number;
}

export function planOf(faults: string[], seed: number): string[] {
  const all = fc.shuffledSubarray(faults, { minLength: faults.length });
  return [...OPENING, ...fc.sample(all, { seed, numRuns: 1 })[0]];
}

/** Begins each fault once the one before has struck, passing over those that must wait for another to be mended. */
export async function inflict(
  site: Site,
  work: Work,
  plan: string[],
  seed: number,
  signal: AbortSignal,
) {
  const blows: Blow[] = [];
  const began = Date.now();
  const running = new Map<Promise<void>, string[]>();
  const dice = fc.sample(fc.noBias(fc.nat(1000)), { seed, numRuns: 4 * plan.length });
  const between = (least, most) => least * 1000 + (most - least) * dice.pop();

  const begin = (kind: string, struck: () => void) => {
    const until: Scene['until'] = async (what, condition) => {
      for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
        const value = await condition();
        if (value) return value;
        await setTimeout(200, undefined, { signal });
      }
      throw new Error(`"${kind}" waited in vain for ${what}.`);
    };
    async function aim(victim: string, held?: Gate) {
      const moving =
        held ?? (await until('work in flight', () => work.inFlight > 1 && work.waiting()[0]));
      const delayMs = between(0, 0.4);
      // A fault that is to show work moving keeps its session from ending first.
      if (!OPENING.includes(kind)) work.admit(moving);
      work.comment(moving.name);
      await setTimeout(delayMs);
      blows.push({ kind, victim, held, inFlight: work.inFlight, time: Date.now() });
      if (process.env['FAULT_KEEP'])
        console.log(
          `${new Date().toISOString()} ${Math.round((Date.now() - began) / 1000)} s: ${kind} (${victim})`,
        );
    }
    return FAULTS[kind].run({ site, work, between, until, aim, struck });
  };

  for (const left = [...plan]; left.length > 0;) {
    const next = left.slice(0, LOOK_AHEAD).findIndex((kind, index) => {
      const taken = [...running.values(), ...left.slice(0, index).map((one) => FAULTS[one].needs)];
      return !FAULTS[kind].needs.some((need) => taken.flat().includes(need));
    });
    if (next < 0 || running.size >= AT_ONCE) {
      await Promise.race(running.keys());
      continue;
    }
    const [kind] = left.splice(next, 1);
    await new Promise<void>((struck, reject) => {
      const mended = begin(kind, struck).then(() => void running.delete(mended));
      running.set(mended, FAULTS[kind].needs);
      mended.then(struck, reject);
    });
  }
  await Promise.all(running.keys());
  return blows;
}
