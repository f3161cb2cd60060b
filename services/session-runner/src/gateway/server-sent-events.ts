import { formatBytes } from '@replab/contracts';
import { createParser } from 'eventsource-parser';
import { MAX_BODY_BYTES } from './wire.ts';

/** One event, or one comment, which some servers send in place of a ping. */
export interface Frame {
  readonly event?: string | undefined;
  readonly data?: string;
  /** As it is written on the wire. */
  readonly text: string;
}

/** The whole frames of a stream, read no faster than they are taken. */
export async function* framesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Frame> {
  const decoder = new TextDecoder();
  const frames: Frame[] = [];
  const parser = createParser({
    maxBufferSize: MAX_BODY_BYTES,
    onEvent({ event, data }) {
      const name = event === undefined ? '' : `event: ${event}\n`;
      frames.push({ event, data, text: `${name}data: ${data.replaceAll('\n', '\ndata: ')}\n\n` });
    },
    onComment(comment) {
      frames.push({ text: `: ${comment}\n\n` });
    },
    onError(error) {
      if (error.type !== 'max-buffer-size-exceeded') return;
      throw new Error(`an event is larger than ${formatBytes(MAX_BODY_BYTES)}`);
    },
  });
  for await (const chunk of chunks) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield* frames.splice(0);
  }
}
