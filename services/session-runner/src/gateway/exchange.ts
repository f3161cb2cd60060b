import { once } from 'node:events';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { errorCode, explain, formatBytes, oneLine, type Usage } from '@replab/contracts';
import { conceal, concealInReply } from './conceal.ts';
import { Meter } from './meter.ts';
import { framesOf } from './server-sent-events.ts';
import { diagnose, fault, messageIn, type Trouble } from './trouble.ts';
import type { UpstreamClient, UpstreamReply } from './upstream-client.ts';
import { MAX_BODY_BYTES, NO_RETRY, parseJson, readBody, sendError } from './wire.ts';

const UNMETERED =
  "The model's API sent a reply with no usage, so no budget could hold. Check that ANTHROPIC_BASE_URL names a Messages API.";
const REDIRECTED =
  "The model's API answered with a redirect, and the key is not sent after it. Set ANTHROPIC_BASE_URL to the final address.";

/** Where the outcome of a request that costs tokens goes. */
export interface Account {
  /** Never rejects. */
  charge(used: Omit<Usage, 'cost_usd'>): Promise<void>;
  /** Undefined after a success. */
  report(trouble: Trouble | undefined): void;
}

/** One admitted request: sent upstream, metered, and its reply passed back. */
export class Exchange {
  private readonly meter = new Meter();
  private readonly aborter = new AbortController();
  private readonly clientLeft = new AbortController();
  private readonly key: string;
  private charged: Promise<void> | undefined;

  constructor(
    private readonly client: UpstreamClient,
    private readonly response: ServerResponse,
    /** Undefined for a request that is free. */
    private readonly account: Account | undefined,
  ) {
    this.key = client.upstream.key;
    response.once('close', () => {
      this.clientLeft.abort();
      this.stopIfAbandoned();
    });
  }

  /** Resolves once the reply has ended, however it did, and what it used is charged. */
  async run(path: string, headers: IncomingHttpHeaders, body: Buffer): Promise<void> {
    try {
      const reply = await this.client.post(path, headers, body, this.aborter.signal);
      const streamed = /^text\/event-stream/i.test(reply.headers['content-type'] ?? '');
      await (reply.status === 200 && streamed ? this.relayStream(reply) : this.relayWhole(reply));
    } catch (error) {
      if (this.aborter.signal.aborted) return;
      const reason = oneLine(conceal(explain(error) || (errorCode(error) ?? ''), this.key));
      await this.fail(
        `The connection to the model's API failed (${reason}). Check the network, and ANTHROPIC_BASE_URL if it is set.`,
        {
          worthRetrying: true,
        },
      );
    } finally {
      await this.charge();
    }
  }

  abort(): void {
    // A response queued behind another on its connection never hears that the connection closed.
    this.clientLeft.abort();
    this.aborter.abort();
  }

  /** The upstream bills an abandoned request too, so it is kept open until it has said how much. */
  private stopIfAbandoned(): void {
    if (this.clientLeft.signal.aborted && (this.meter.used || !this.account)) this.abort();
  }

  private async relayWhole({ status, headers, body }: UpstreamReply): Promise<void> {
    const raw = (await readBody(body))?.toString();
    if (raw === undefined) {
      return this.fail(`The model's API sent a reply over ${formatBytes(MAX_BODY_BYTES)}.`);
    }
    if (status >= 400) {
      const text = conceal(raw, this.key);
      const trouble = diagnose(status, text);
      if (trouble) this.account?.report(trouble);
      const final = trouble?.cause === 'key-refused' ? NO_RETRY : {};
      this.response.writeHead(status, { ...headers, ...final }).end(text);
      return;
    }
    if (status >= 300) return this.fail(REDIRECTED);
    const text = concealInReply(raw, this.key);
    this.meter.seeMessage(parseJson(text));
    if (this.account && !this.meter.used) return this.fail(UNMETERED);
    await this.charge();
    this.account?.report(undefined);
    this.response.writeHead(status, headers).end(text);
  }

  private async relayStream({ status, headers, body }: UpstreamReply): Promise<void> {
    this.response.writeHead(status, headers).flushHeaders();
    for await (const { event, data = '', text } of framesOf(body)) {
      this.meter.seeEvent(parseJson(concealInReply(data, this.key)));
      // A client may act on the last event without waiting for the reply to end.
      if (event === 'error') {
        const message = messageIn(conceal(data, this.key));
        await this.charge();
        this.account?.report(
          fault(`The model's API failed in the middle of a reply (${message}).`),
        );
        this.response.end(conceal(text, this.key));
        return;
      }
      if (event === 'message_stop') {
        if (!this.meter.used) return this.fail(UNMETERED);
        await this.charge();
        this.account?.report(undefined);
        this.response.end(concealInReply(text, this.key));
        return;
      }
      await this.write(concealInReply(text, this.key));
      this.stopIfAbandoned();
    }
    throw new Error('the reply was cut short');
  }

  private async write(text: string): Promise<void> {
    if (this.response.write(text)) return;
    // A client that has left will never drain, and the reply is still to be metered.
    await once(this.response, 'drain', { signal: this.clientLeft.signal }).catch(() => undefined);
  }

  private async fail(detail: string, { worthRetrying = false } = {}): Promise<void> {
    await this.charge();
    this.account?.report(fault(detail));
    if (this.response.headersSent) this.response.destroy();
    else sendError(this.response, { status: 502, message: detail, worthRetrying });
  }

  private async charge(): Promise<void> {
    const { used } = this.meter;
    if (used) await (this.charged ??= this.account?.charge(used));
  }
}
