import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Blobs, Role, Tree } from '@replab/contracts';
import type { Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import { capture, checkout, type Capture, type CaptureOptions } from '@replab/workspace';

/** The host folders in which one session works. */
export interface Workspace {
  readonly folder: string;
  /** What `$REPLAB_SCRATCH` shows. */
  readonly scratch: string;
  /** The files once the sandbox is dead. New ones go to `blobs`, which may refuse some. */
  snapshot(blobs: Blobs, accept: CaptureOptions['accept']): Promise<Capture>;
  /** Called once, however the session went, before its folder is removed. It never rejects. */
  release(): Promise<void>;
}

export interface WorkspaceRequest {
  readonly state: Replication;
  readonly role: Role;
  readonly base: Tree;
  /** The session's own folder. The files go to `workspace` in it. */
  readonly folder: string;
}

export async function layOutWorkspace(lab: Lab, request: WorkspaceRequest): Promise<Workspace> {
  const { base } = request;
  const [folder, scratch] = [join(request.folder, 'workspace'), join(request.folder, 'scratch')];
  await checkout(lab.bus.blobs, base, folder);
  await mkdir(scratch);
  return {
    folder,
    scratch,
    snapshot: (blobs, accept) => snapshotLeftBehind(blobs, request.folder, base, accept),
    release: () => Promise.resolve(),
  };
}

/** The snapshot of a session whose runner died, from that session's folder. */
export function snapshotLeftBehind(
  blobs: Blobs,
  sessionFolder: string,
  base: Tree,
  accept: CaptureOptions['accept'],
): Promise<Capture> {
  return capture(blobs, join(sessionFolder, 'workspace'), { base, accept });
}
