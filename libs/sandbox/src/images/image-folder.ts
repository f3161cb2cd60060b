import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';

const Record = z.object({
  /** `sha256:` and 64 hexadecimal digits. */
  digest: z.string(),
  /** The name of the folder, beside this record, that holds the image's files. */
  root: z.string(),
  /** The variables that the image sets, such as PATH. */
  env: z.record(z.string(), z.string()),
});

/** An unpacked image, on which bubblewrap and Apptainer run. `root` is its `/`. */
export type ImageFolder = z.infer<typeof Record>;

/** Where the record of an unpacked image lies. */
export function imageRecordPath(images: string, name: string): string {
  return join(images, `${encodeURIComponent(name)}.json`);
}

export async function findImageFolder(
  images: string,
  name: string,
): Promise<ImageFolder | undefined> {
  const text = await readFile(imageRecordPath(images, name), 'utf8').catch(() => undefined);
  const record = text === undefined ? undefined : Record.parse(JSON.parse(text));
  return record && { ...record, root: join(images, record.root) };
}
