import type { IncomingHttpHeaders } from 'node:http';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import type { Api } from './api.ts';
import { concealInReply } from './conceal.ts';
import type { Upstream } from './upstream.ts';
import { pickHeaders } from './wire.ts';

const REQUEST_HEADERS = ['accept', 'content-type', 'user-agent'];
const REPLY_HEADERS = [
  'content-type',
  'request-id',
  'retry-after',
  'retry-after-ms',
  'x-request-id',
  'x-should-retry',
];

/** A reply that is not streamed may take ten minutes to start. A stream pings while it thinks. */
const TIMEOUTS = { headersTimeout: 10 * 60_000, bodyTimeout: 5 * 60_000 };

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const DECODERS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

export interface UpstreamReply {
  readonly status: number;
  /** Only those that may go on to the sandbox. */
  readonly headers: Record<string, string>;
  /** Decompressed. */
  readonly body: Readable;
}

/** Sends requests to the upstream with the real key, through the site's proxy if it has one. */
export class UpstreamClient {
  private dispatcher: Dispatcher | undefined;

  constructor(
    readonly api: Api,
    readonly upstream: Upstream,
  ) {}

  /** A redirect is returned, not followed: it would carry the key to another address. */
  async post(
    path: string,
    headers: IncomingHttpHeaders,
    body: Buffer,
    signal: AbortSignal,
  ): Promise<UpstreamReply> {
    const { key } = this.upstream;
    const url = new URL(this.upstream.url + path);
    const { Agent, EnvHttpProxyAgent, request } = await import('undici');
    this.dispatcher ??= LOOPBACK.test(url.hostname) ? new Agent() : new EnvHttpProxyAgent();
    const reply = await request(url, {
      ...TIMEOUTS,
      dispatcher: this.dispatcher,
      method: 'POST',
      headers: {
        ...pickHeaders(headers, [...REQUEST_HEADERS, ...this.api.headers]),
        'accept-encoding': 'identity',
        [this.api.auth.header]: this.api.auth.prefix + key,
      },
      body,
      signal,
    });
    const decoder = DECODERS.get(String(reply.headers['content-encoding']).toLowerCase());
    return {
      status: reply.statusCode,
      headers: pickHeaders(reply.headers, REPLY_HEADERS, (value) => concealInReply(value, key)),
      // Whoever reads the decoder gets the pipeline's error.
      body: decoder ? pipeline(reply.body, decoder(), () => undefined) : reply.body,
    };
  }

  async close(): Promise<void> {
    await this.dispatcher?.destroy();
  }
}
