import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { encodeText, parseSettings } from '@replab/contracts';
import { Home } from '@replab/host';
import { openSandbox } from '@replab/sandbox';
import { writeTar } from '@replab/workspace/tar';
import { WorkFolders } from '../../libs/host/src/work-folders.ts';
import { folderWith } from './folders.ts';

/** All of a lab that capsules need, which is no bus. It knows no engine but those in `engines`. */
export function capsuleLab(toml = '', engines = {}) {
  const root = folderWith();
  const home = new Home({ REPLAB_HOME: root });
  const absent = `unix://${root}/absent.sock`;
  const env = { PATH: process.env.PATH, DOCKER_HOST: absent, CONTAINER_HOST: absent, ...engines };
  const settings = parseSettings(encodeText(toml));
  const presence = { isAlive: () => Promise.resolve(true) };
  const workFolders = new WorkFolders(home, presence, { area: 'work', keepFailed: false });
  const sandbox = async () => openSandbox(await home.sandboxOptions(settings, env));
  return { home, env, settings, presence, workFolders, sandbox };
}

/** Each member is a name, and a text or the fields of a tar header. */
export async function tarGz(...members) {
  const entries = members.map(([name, what]) =>
    typeof what === 'string'
      ? { header: { name, size: Buffer.byteLength(what) }, content: [Buffer.from(what)] }
      : { header: { name, ...what } },
  );
  return gzipSync(await buffer(writeTar(entries)));
}

/** A folder's files as text, and its links as "-> target". */
export function contentsOf(folder: string, top = folder) {
  const entries = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return Object.entries(contentsOf(path, top));
    const text = entry.isSymbolicLink() ? `-> ${readlinkSync(path)}` : readFileSync(path, 'utf8');
    return [[relative(top, path), text]];
  });
  return Object.fromEntries(entries);
}
