import { mkdir, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { isWithin, parentsOf } from '@replab/contracts';
import { checkTreeSize } from '@replab/workspace';
import { extract, Header, Pax, ReadEntry } from 'tar';

const BLOCK_BYTES = 512;

export type Member = { readonly path: string } & (
  | { readonly target: string }
  | { readonly mode: number; readonly size: number; readonly content: Uint8Array | AsyncIterable<Uint8Array> }
);

export function textMember(path: string, text: string, mode = 0o644): Member {
  const content = Buffer.from(text);
  return { path, mode, size: content.length, content };
}

/** A tar archive of files that lie on no disk. */
export async function* pack(members: AsyncIterable<Member> | Iterable<Member>) {
  for await (const member of members) {
    const { path } = member;
    const fields =
      'target' in member
        ? ({ path, type: 'SymbolicLink', linkpath: member.target, size: 0, mode: 0o777 } as const)
        : ({ path, type: 'File', size: member.size, mode: member.mode } as const);
    const header = new Header({ ...fields, uid: 0, gid: 0, mtime: new Date(0) });
    const block = Buffer.alloc(BLOCK_BYTES);
    if (header.encode(block)) yield new Pax(fields).encode();
    yield block;
    if ('target' in member) continue;
    if (member.content instanceof Uint8Array) yield member.content;
    else yield* member.content;
    yield Buffer.alloc((BLOCK_BYTES - (member.size % BLOCK_BYTES)) % BLOCK_BYTES);
  }
  yield Buffer.alloc(2 * BLOCK_BYTES);
}

/** Unpacks files, folders and links into an empty folder. Links are made last, so nothing goes through one. */
export async function unpack(archive: AsyncIterable<Uint8Array>, folder: string): Promise<void> {
  const links = new Map<string, string>();
  const total = { files: 0, bytes: 0 };
  const failures: unknown[] = [];
  const unpacker = extract({
    cwd: folder,
    preserveOwner: false,
    // Else a full disk would be no more than a warning.
    onwarn: (_, message, data) => {
      if ('errno' in data) failures.push(new Error(message));
    },
    filter: (path, entry) => {
      if (!(entry instanceof ReadEntry) || entry.type === 'Directory') return true;
      total.files += 1;
      total.bytes += entry.size;
      if (entry.type === 'SymbolicLink') links.set(join(path), entry.linkpath ?? '');
      return entry.type === 'File';
    },
  });
  async function* bounded() {
    for await (const piece of archive) {
      checkTreeSize(total.files, total.bytes);
      yield piece;
    }
  }
  await pipeline(bounded, unpacker);
  if (failures.length > 0) throw failures[0];

  for (const [path, target] of links) {
    if (/^(\/|\.\.(\/|$))/.test(path) || parentsOf(path).some((parent) => isWithin(parent, links))) continue;
    await mkdir(join(folder, dirname(path)), { recursive: true });
    await symlink(target, join(folder, path));
  }
}
