import { randomUUID } from 'node:crypto';
import { LAYOUT, type Budgets, type Involvement } from '@replab/contracts';
import { secretsOf, type Lab } from '@replab/host';
import { DEFAULT_BOUNDS } from '@replab/replication';
import { putFile } from '@replab/workspace';
import { readCast, type Casting } from './input/cast.ts';
import { readCode } from './input/code.ts';
import { readData } from './input/data.ts';
import type { Paper } from './input/paper.ts';
import { lacksSecret } from './input/secret-names.ts';
import { checkTotal } from './input/store-files.ts';
import { findProgram } from './programs.ts';
import { refuseIfTaken } from './taken-names.ts';
import { theHuman } from './the-human.ts';

export interface Request {
  readonly name: string;
  readonly paper: Paper;
  readonly scope: string;
  readonly casting: Casting;
  /** Names of variables. */
  readonly secrets: string[];
  readonly code: string | undefined;
  readonly data: readonly string[];
  readonly clusterData?: string[];
  readonly needs?: string[];
  readonly tags: string[];
  readonly involvement: Involvement;
  readonly budgets: Budgets;
}

/** A clone on any system then holds the very bytes that were verified. */
const GIT_ATTRIBUTES = '* -text\n';

/** Stores the inputs, then appends the one event that makes a replication. Until then there is none. */
export async function startReplication(
  lab: Lab,
  request: Request,
  tell: (note: string) => void,
): Promise<void> {
  const { name, paper, scope, tags, involvement, budgets, clusterData = [] } = request;
  findProgram('git', lab.env);
  await refuseIfTaken(lab, name);

  const secrets = await secretsOf(lab, request);
  const words = {
    'The paper': paper.text,
    'The command': [name, scope, request.code, ...tags, ...clusterData].join('\n'),
  };
  for (const [subject, text] of Object.entries(words)) secrets.refuseIn(subject, text);
  const blobs = secrets.guard(lab.bus.blobs);

  const cast = await readCast(blobs, request.casting);
  const data = await readData(blobs, request.data);
  const code = request.code === undefined ? undefined : await readCode(blobs, request.code);
  const original = await putFile(blobs, paper.bytes);
  const files = new Map([
    ...data.tree,
    ...(code?.tree ?? []),
    [paper.path, original],
    [LAYOUT.paperText, await putFile(blobs, paper.text)],
    ['.gitattributes', await putFile(blobs, GIT_ATTRIBUTES)],
  ]);
  checkTotal(files.values());

  secrets.refuseIn("A file's name", [...files.keys()].join('\n'));

  const charter = {
    ...{ id: randomUUID(), name, scope, tags, involvement, ...cast, budgets },
    bounds: DEFAULT_BOUNDS,
    secrets: request.secrets.length > 0 ? request.secrets : undefined,
    cluster_data: clusterData.length > 0 ? clusterData : undefined,
    needs: request.needs?.length ? request.needs : undefined,
    paper: { path: paper.path, title: paper.title, sha256: original.digest },
    code: code && { source: code.source, revision: code.revision },
  };
  await lab.store.create(await theHuman(lab), charter, files);
  for (const note of [...data.notes, ...(code?.notes ?? [])]) tell(note);
  if (clusterData.length > 0 && !lab.settings.slurm) {
    tell('replab.toml has no [slurm] table. Until it has, no job can read the --cluster-data.');
  }
  for (const missing of secrets.missing) tell(lacksSecret(missing));
}
