import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { PassThrough } from 'node:stream';
import { AuditFailure, explain, formatBytes, type Settings } from '@replab/contracts';
import { Denial, NotThere, requestWebFile } from '@replab/sandbox';
import { writeAtomically } from '@replab/workspace';
import type { Measured } from './digest.ts';
import { diskFull, failure, isDiskFull, NETWORK_REMEDY, noNetwork } from './failures.ts';
import { siteOf } from './site.ts';
import type { Source } from './source.ts';

const MAX_BYTES = 20 * 2 ** 30;

/** Streams a dataset to `file` by the egress proxy's way out, under its address rule at every hop. */
export async function download(
  source: Source,
  file: string,
  settings: Settings,
  signal: AbortSignal,
): Promise<Measured> {
  signal.throwIfAborted();
  if (settings.sandbox.network === 'none') throw noNetwork(source.title);
  // The dialer closes its connections when their client has gone.
  const client = new PassThrough().setMaxListeners(0);
  const hangUp = () => client.destroy();
  const minutes = settings.audit.resolve_minutes;
  const timer = setTimeout(hangUp, minutes * 60_000);
  signal.addEventListener('abort', hangUp);
  try {
    const site = await siteOf(settings);
    const reply = await requestWebFile(source, site, settings.sandbox.allow_hosts, client);
    return await save(reply, file, source);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof AuditFailure) throw error;
    if (error instanceof NotThere) {
      throw failure(
        'data-missing',
        `${source.title} is not there: ${error.message}.`,
        'Publish the data again, or correct its uri under [datasets] in manifest.toml.',
      );
    }
    if (isDiskFull(error)) throw diskFull();
    if (client.destroyed) {
      throw failure(
        'fetch-failure',
        `${source.title} did not arrive within ${minutes} minutes.`,
        'Try again later, or raise resolve_minutes under [audit] in replab.toml.',
      );
    }
    throw failure(
      'fetch-failure',
      `${source.title} could not be fetched: ${explain(error) || 'no address answered.'}`,
      error instanceof Denial
        ? 'If the host is to be trusted, add it to allow_hosts under [sandbox] in replab.toml.'
        : NETWORK_REMEDY,
    );
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', hangUp);
    hangUp();
  }
}

async function save(reply: IncomingMessage, file: string, { title }: Source): Promise<Measured> {
  const checkSize = (bytes: number) => {
    if (bytes <= MAX_BYTES) return;
    throw failure(
      'lab-fault',
      `${title} is larger than ${formatBytes(MAX_BYTES)}, the most that an audit downloads.`,
      'Split it into several datasets, or audit the paper on a sample.',
    );
  };
  checkSize(Number(reply.headers['content-length'] ?? 0));
  const hash = createHash('sha256');
  let bytes = 0;
  async function* chunks() {
    for await (const chunk of reply as AsyncIterable<Buffer>) {
      checkSize((bytes += chunk.length));
      hash.update(chunk);
      yield chunk;
    }
  }
  await writeAtomically(file, chunks());
  return { sha256: hash.digest('hex'), bytes };
}
