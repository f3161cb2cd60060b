import type { JetStreamManager, MsgRequest, StoredMsg } from '@nats-io/jetstream';

export type StoredMessage = Pick<StoredMsg, 'subject' | 'seq' | 'header' | 'data'>;

/**
 * One message, from the stream's leader. The client decodes its base64 with `atob` at each use, which
 * in Node 20 takes longer than the request. So the server's answer is decoded here, where it is at hand.
 */
export async function storedMessage(
  manager: JetStreamManager,
  stream: string,
  query: MsgRequest,
): Promise<StoredMessage | undefined> {
  const message = await manager.streams.getMessage(stream, query);
  if (!message) return undefined;
  const base64 = (message as { smr?: { message: { data?: string } } }).smr?.message.data;
  return {
    subject: message.subject,
    seq: message.seq,
    data: base64 === undefined ? message.data : Buffer.from(base64, 'base64'),
    get header() {
      return message.header;
    },
  };
}
