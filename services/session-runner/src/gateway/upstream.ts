import { Refusal } from '@replab/contracts';

/** The Messages API that the gateway stands in front of. */
export interface Upstream {
  /** Everything before `/v1/messages`. */
  url: string;
  key: string;
}

const DEFAULT_URL = 'https://api.anthropic.com';

/** The upstream that the environment names, or undefined when it holds no key. */
export function upstreamFrom(
  env: Readonly<Record<string, string | undefined>>,
): Upstream | undefined {
  const key = env['ANTHROPIC_API_KEY']?.trim();
  if (!key) return undefined;
  if (!/^[!-~]+$/.test(key)) {
    throw new Refusal(
      'bad-settings',
      'ANTHROPIC_API_KEY holds a space, a line break or a character outside ASCII, which no key does.',
      'Copy the key again, and set the variable to the key alone.',
    );
  }
  return { url: baseUrl(env['ANTHROPIC_BASE_URL']?.trim() || DEFAULT_URL), key };
}

function baseUrl(typed: string): string {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== url.origin + url.pathname) {
    // The value is not quoted, because a mistaken one may be, or hold, a secret.
    throw new Refusal(
      'bad-settings',
      'ANTHROPIC_BASE_URL is not an http or https address, or it has a user name, a query or a fragment.',
      `Write it like ${DEFAULT_URL} or https://models.example/anthropic, or unset it.`,
    );
  }
  return url.href.replace(/\/+$/, '');
}
