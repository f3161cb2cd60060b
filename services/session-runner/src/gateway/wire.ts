import type { IncomingHttpHeaders, ServerResponse } from 'node:http';

/** The Messages API's own limit on a request. It also bounds a reply, or one event of a stream. */
export const MAX_BODY_BYTES = 32 * 1024 * 1024;

/** Tells Anthropic's clients not to spend minutes asking again. */
export const NO_RETRY = { 'x-should-retry': 'false' } as const;

const ERROR_TYPES = {
  401: 'authentication_error',
  402: 'billing_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  502: 'api_error',
  503: 'api_error',
} as const;

/** An error of the gateway's own. */
export interface Rejection {
  readonly status: keyof typeof ERROR_TYPES;
  readonly message: string;
  readonly worthRetrying?: boolean;
}

/** Answers in the shape that the Messages API gives its errors. */
export function sendError(
  response: ServerResponse,
  { status, message, worthRetrying }: Rejection,
): void {
  response.writeHead(status, {
    'content-type': 'application/json',
    ...(!worthRetrying && NO_RETRY),
  });
  response.end(JSON.stringify({ type: 'error', error: { type: ERROR_TYPES[status], message } }));
}

/** Everything in `chunks`, or undefined as soon as that is more than a body may hold. */
export async function readBody(chunks: AsyncIterable<Buffer>): Promise<Buffer | undefined> {
  const kept: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) return undefined;
    kept.push(chunk);
  }
  return Buffer.concat(kept);
}

export function pickHeaders(
  headers: IncomingHttpHeaders,
  names: readonly string[],
  clean: (value: string) => string = (value) => value,
): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => {
      const value = headers[name];
      return value === undefined ? [] : [[name, clean(String(value))]];
    }),
  );
}

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
