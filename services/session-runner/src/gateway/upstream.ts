import { Refusal } from '@replab/contracts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Whose API, and the variables that say where it is, both to the runner and in a sandbox. */
export const VENDORS = {
  anthropic: {
    keyVariable: 'ANTHROPIC_API_KEY',
    urlVariable: 'ANTHROPIC_BASE_URL',
    url: 'https://api.anthropic.com',
    /** What its address ends in by custom. It may be typed with that or without. */
    suffix: '',
  },
  openai: {
    keyVariable: 'OPENAI_API_KEY',
    urlVariable: 'OPENAI_BASE_URL',
    url: 'https://api.openai.com',
    suffix: '/v1',
  },
} as const;
export type Vendor = (typeof VENDORS)[keyof typeof VENDORS];

/** An API that the gateway stands in front of. */
export interface Upstream {
  /** Everything before `/v1/`. */
  url: string;
  key: string;
}

/** The upstream that the environment names, or undefined when it holds no key. */
export function upstreamFrom(env: Environment, vendor: Vendor): Upstream | undefined {
  const key = env[vendor.keyVariable]?.trim();
  if (!key) return undefined;
  if (!/^[!-~]+$/.test(key)) {
    throw new Refusal(
      'bad-settings',
      `${vendor.keyVariable} holds a space, a line break or a character outside ASCII, which no key does.`,
      'Copy the key again, and set the variable to the key alone.',
    );
  }
  return { url: baseUrl(env[vendor.urlVariable]?.trim() || vendor.url, vendor), key };
}

/** A variable that is mistyped must not hinder the agents that have no use for it. */
export function upstreamOrRefusal(
  env: Environment,
  vendor: Vendor,
): Upstream | Refusal | undefined {
  return orRefusal(() => upstreamFrom(env, vendor));
}

export function orRefusal<Value>(get: () => Value): Value | Refusal {
  try {
    return get();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

function baseUrl(typed: string, { urlVariable, url: usual, suffix }: Vendor): string {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== url.origin + url.pathname) {
    // The value is not quoted, because a mistaken one may be, or hold, a secret.
    throw new Refusal(
      'bad-settings',
      `${urlVariable} is not an http or https address, or it has a user name, a query or a fragment.`,
      `Write it like ${usual}${suffix} or https://models.example/team${suffix}, or unset it.`,
    );
  }
  return url.origin + url.pathname.replace(new RegExp(`(${suffix})?/*$`), '');
}
