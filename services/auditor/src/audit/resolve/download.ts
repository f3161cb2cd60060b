import { createHash } from 'node:crypto';
import { request, type IncomingMessage } from 'node:http';
import { unescape } from 'node:querystring';
import { PassThrough, type Duplex } from 'node:stream';
import { AuditFailure, explain, formatBytes, type Settings } from '@replab/contracts';
import {
  authorityOf,
  Contacts,
  Denial,
  Dialer,
  parseAllowedHost,
  proxyHeaders,
  Router,
} from '@replab/sandbox';
import { writeAtomically } from '@replab/workspace';
import type { Measured } from './digest.ts';
import { diskFull, failure, isDiskFull, NETWORK_REMEDY, noNetwork } from './failures.ts';
import { siteOf } from './site.ts';
import type { Source } from './source.ts';

const MAX_BYTES = 20 * 2 ** 30;
const MAX_REDIRECTS = 10;
const SILENCE_MS = 60_000;
const REDIRECTS = [301, 302, 303, 307, 308];
/** Besides 5xx, these may say more of who asked, and when, than of the data. */
const MAY_PASS = [401, 403, 407, 408, 425, 429];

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
  const timer = setTimeout(hangUp, Math.min(minutes * 60_000, 2 ** 31 - 1));
  signal.addEventListener('abort', hangUp);
  try {
    return await save(await follow(source, settings, client), file, source);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof AuditFailure) throw error;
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

async function follow(source: Source, settings: Settings, client: Duplex) {
  const site = await siteOf(settings);
  const listed = [...settings.sandbox.allow_hosts];
  if (source.isConfigured) listed.push(authorityOf(source.url));
  const router = new Router(listed.map(parseAllowedHost), site.proxies.except);
  const dialer = new Dialer(site, router, new Contacts());
  const missing = (why: string) =>
    failure(
      'data-missing',
      `${source.title} is not there: ${why}.`,
      'Publish the data again, or correct its uri under [datasets] in manifest.toml.',
    );

  let { url } = source;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops += 1) {
    const reply = await get(
      url,
      url.origin === source.url.origin ? source.url : url,
      dialer,
      client,
    );
    const { statusCode: status = 0, headers } = reply;
    if (status === 200) return reply;
    reply.destroy();
    if (!REDIRECTS.includes(status)) {
      const answer = `the server answered ${status}`;
      throw status >= 400 && status < 500 && !MAY_PASS.includes(status)
        ? missing(answer)
        : new Error(`${answer}.`);
    }
    const next = headers.location ? URL.parse(headers.location, url.href) : null;
    if (!next || !/^https?:$/.test(next.protocol)) throw missing('it redirects to no web address');
    url = next;
  }
  throw missing(`it redirects more than ${MAX_REDIRECTS} times`);
}

async function get(url: URL, login: URL, dialer: Dialer, client: Duplex) {
  const { socket, proxy } = await dialer.forRequest(url, client);
  socket.setTimeout(SILENCE_MS, () => socket.destroy(new Error('the server fell silent.')));
  return new Promise<IncomingMessage>((answered, failed) => {
    request({
      createConnection: () => socket,
      path: (proxy ? url.origin : '') + url.pathname + url.search,
      ...(login.username && { auth: unescape(`${login.username}:${login.password}`) }),
      headers: {
        host: url.host,
        accept: '*/*',
        'accept-encoding': 'identity',
        'user-agent': 'replab',
        ...(proxy && proxyHeaders(proxy)),
      },
    })
      .on('response', answered)
      .on('error', failed)
      .end();
  });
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
