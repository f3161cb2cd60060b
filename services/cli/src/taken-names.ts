import { readdir } from 'node:fs/promises';
import { errorCode, Refusal } from '@replab/contracts';
import type { Lab } from '@replab/host';

export async function refuseIfTaken(lab: Lab, name: string): Promise<void> {
  const taken = await whyTaken(lab, name);
  if (taken) throw new Refusal('name-taken', taken, 'Choose another name with --name.');
}

/** Case is ignored, because the projects may come to lie on a disk that ignores it. */
export async function whyTaken({ bus, home }: Lab, name: string): Promise<string | undefined> {
  const names = await bus.log.names('replication');
  const twin = names.find((other) => other.toLowerCase() === name.toLowerCase());
  if (twin) return `There is already a replication called ${twin}.`;
  const isInUse = await readdir(home.project(name)).then(
    (entries) => entries.length > 0,
    (error: unknown) => errorCode(error) !== 'ENOENT',
  );
  return isInUse ? `${home.project(name)} already exists.` : undefined;
}
