import { channel } from 'node:diagnostics_channel';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Blobs, Role, Tree } from '@replab/contracts';
import { ProjectCache, removeEndedCaches, type Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import {
  capture,
  removeFolder,
  WorkingCopy,
  type Capture,
  type CaptureOptions,
} from '@replab/workspace';
import { mindingGarbage } from './garbage.ts';

/** Whoever subscribes, as the benchmark does, hears how long each part of a session's file work took. */
const TIMINGS = channel('replab:files');

/** The host folders in which one session works. */
export interface Workspace {
  readonly folder: string;
  /** What `$REPLAB_SCRATCH` shows. */
  readonly scratch: string;
  /** The files once the sandbox is dead. New ones go to `blobs`, which may refuse some. */
  snapshot(blobs: Blobs, accept: CaptureOptions['accept']): Promise<Capture>;
  /** Called once the session's end is recorded, before its folder is removed. It never rejects. */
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
  const { state, role, base } = request;
  const within = (name: string) => join(request.folder, name);
  const [folder, scratch, shelf] = [within('workspace'), within('scratch'), within('shelf')];
  const cache = await ProjectCache.borrow(lab, state, request.folder);
  const copy = await timed('layout', async () => {
    await cache.take('files', shelf);
    return WorkingCopy.layOut(lab.bus.blobs, base, folder, shelf).finally(() =>
      removeFolder(shelf),
    );
  });
  await (sharesScratch(lab, role) ? cache.take('scratch', scratch) : mkdir(scratch));

  async function release(): Promise<void> {
    // Whatever fails here costs the next session time, and nothing else.
    await Promise.allSettled([
      sharesScratch(lab, role) && cache.bringBack('scratch', scratch),
      copy.shelve(shelf).then(() => cache.bringBack('files', shelf)),
    ]);
    // The replication may have been cancelled while the cache was away.
    await Promise.allSettled([cache.close(), removeEndedCaches(lab, state.name)]);
  }
  return {
    folder,
    scratch,
    snapshot: (blobs, accept) =>
      timed('snapshot', () => copy.capture(blobs, { accept, gitignore: true })),
    release: () => timed('release', release),
  };
}

/** Puts back the shared scratch that a dead runner's session had taken along. */
export async function rescueScratch(
  lab: Lab,
  { state, role, folder }: Omit<WorkspaceRequest, 'base'>,
): Promise<void> {
  if (!sharesScratch(lab, role)) return;
  const cache = await ProjectCache.of(lab, state);
  await cache.bringBack('scratch', join(folder, 'scratch')).catch(() => undefined);
}

function sharesScratch({ settings }: Lab, role: Role): boolean {
  return role === 'ra' && settings.sessions.shared_scratch;
}

/** The snapshot of a session whose runner died, from that session's folder. */
export function snapshotLeftBehind(
  blobs: Blobs,
  sessionFolder: string,
  base: Tree,
  accept: CaptureOptions['accept'],
): Promise<Capture> {
  const folder = join(sessionFolder, 'workspace');
  return mindingGarbage(() => capture(blobs, folder, { base, accept, gitignore: true }));
}

async function timed<Value>(part: string, work: () => Promise<Value>): Promise<Value> {
  const start = performance.now();
  const value = await mindingGarbage(work);
  TIMINGS.publish({ part, seconds: (performance.now() - start) / 1000 });
  return value;
}
