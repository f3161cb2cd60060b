import { pipeline } from 'node:stream/promises';
import tar, { type Extract, type Header } from 'tar-stream';

export type { Extract, Header };
export type Bytes = AsyncIterable<Uint8Array>;

export interface Member {
  readonly header: Partial<Header> & Pick<Header, 'name'>;
  /** A folder or a link has none. */
  readonly content?: Bytes | Iterable<Uint8Array>;
}

export function textMember(name: string, text: string, mode = 0o644): Member {
  const bytes = Buffer.from(text);
  return { header: { name, mode, size: bytes.length }, content: [bytes] };
}

/** A tar archive of members that need lie on no disk. */
export async function* writeTar(members: AsyncIterable<Member> | Iterable<Member>): Bytes {
  const archive = tar.pack();
  async function fill() {
    for await (const { header, content } of members) {
      if (content) await pipeline(content, asWritable(archive.entry(header)));
      else archive.entry(header, Buffer.alloc(0)).on('error', () => undefined);
    }
    archive.finalize();
  }
  fill().catch((error: unknown) => archive.destroy(error as Error));
  yield* archive as Bytes;
}

/** The archive that is written to `input` comes out as `members`. */
export function tarReader(): { input: NodeJS.WritableStream; members: Extract } {
  const members = tar.extract();
  return { input: asWritable(members), members };
}

/** tar-stream's streams work with Node's, though their types do not say so. */
function asWritable(stream: unknown): NodeJS.WritableStream {
  return stream as NodeJS.WritableStream;
}
