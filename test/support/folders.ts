import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { removeFolder } from '../../libs/workspace/src/index.ts';

type Content = string | Uint8Array | { link: string } | { executable: string };

/** A folder with those files in it, removed when the test ends. */
export function folderWith(files: Record<string, Content> = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'replab-spec-')));
  onTestFinished(() => removeFolder(folder));
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder: string, files: Record<string, Content>) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === 'string' || content instanceof Uint8Array) writeFileSync(path, content);
    else if ('link' in content) symlinkSync(content.link, path);
    else writeFileSync(path, content.executable, { mode: 0o755 });
  }
}

/** A tree's files as text, by path. */
export function textsOf(blobs, tree) {
  return Object.fromEntries(
    [...tree].map(([path, { digest }]) => [
      path,
      Buffer.from(blobs.contents.get(digest)).toString(),
    ]),
  );
}
