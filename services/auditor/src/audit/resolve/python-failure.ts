import { pypiName } from '@replab/audit/manifest';
import type { AuditFailure, Pins } from '@replab/contracts';
import {
  conflict,
  excerptOf,
  mentioned,
  named,
  notServed,
  sentencesOf,
  unavailable,
  unbuilt,
  type Outcome,
} from './blame.ts';
import { rowsOf, SCRIPTS, versionsIn, type Workshop } from './workshop.ts';

const NAME = String.raw`([a-z\d][\w.-]*)`;
/** As uv and pip say that there is no such package or version, or none for this interpreter. */
const ABSENT = [
  `${NAME}\\S* was not found in the`,
  `there (?:is no version|are no versions) of ${NAME}`,
  `only ${NAME}\\S* is available`,
  `${NAME}\\S* (?:has no (?:usable )?wheels|was yanked)`,
  `No matching distribution found for ${NAME}`,
].map((pattern) => new RegExp(` ${pattern}`, 'i'));
const UNBUILT = new RegExp(
  `(?:Failed to (?:download and )?build|Failed building wheel for) [\`']?${NAME}(?:==([^\\s\`]+))?`,
  'i',
);
const CONFLICT = /No solution found|ResolutionImpossible|requires a different Python/;
const UNREADABLE = /Failed to parse|Invalid requirement/;

/** Why uv or pip failed, when its own words do not blame the disk or the network. */
export async function explainInstall(
  shop: Workshop,
  python: string,
  pins: Pins,
  outcome: Outcome,
): Promise<AuditFailure> {
  const [said, excerpt] = [sentencesOf(outcome), excerptOf(outcome)];
  const describe = (name: string, version?: string) => {
    const asked = Object.entries(pins).find(([one]) => pypiName(one) === pypiName(name));
    return named(name, version ?? asked?.[1]);
  };

  const absent = ABSENT.map((pattern) => pattern.exec(said)?.[1]).find(Boolean);
  if (absent) {
    const fault = await indexFault(shop, python, pypiName(absent));
    if (fault) return notServed(describe(absent), `${excerpt}\n${fault}`);
  }
  const [, broken, version] = UNBUILT.exec(said) ?? [];
  if (broken) return unbuilt(describe(broken, version), excerpt);
  if (absent) return unavailable(describe(absent), 'PyPI', excerpt);
  if (CONFLICT.test(said)) return conflict(mentioned(pins, said), excerpt);
  if (UNREADABLE.test(said)) return unavailable(mentioned(pins, said), 'PyPI', excerpt);
  return unbuilt(mentioned(pins, said), excerpt);
}

/** Installers say "no such package" of a broken index too, so it is asked what it answers. */
async function indexFault(shop: Workshop, python: string, name: string) {
  const ask = async (...paths: string[]) => {
    const outcome = await shop.fetch(name, [python, `${SCRIPTS}/ask-index.py`, ...paths]);
    return [...versionsIn(rowsOf(outcome)).values()];
  };
  const [answer = 'nothing'] = await ask(`/${name}/`);
  if (answer === '200') return undefined;
  if (answer !== '404') return `Asked for ${name}, the index answered: ${answer}`;
  const isAlive = (await ask('/pip/')).includes('200') || (await ask('/')).includes('200');
  return isAlive ? undefined : 'The index has neither pip nor a list of its packages.';
}
