import { oneLine, Refusal } from '@replab/contracts';

export const PROTOCOLS = ['https', 'http', 'ssh', 'git', 'file'];

/** A repository to fetch. */
export interface Remote {
  /** As git needs it, with any credentials. */
  readonly url: string;
  /** Without them, to show and to record. */
  readonly shown: string;
  /** A branch, tag or commit; without one, the default branch. */
  readonly ref: string | undefined;
}

const WITH_SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
const SCP_FORM = /^\w[\w.-]*@\w[\w.-]*:./;
/** What a browser shows for a branch, commit or release on GitHub or GitLab. */
const WEB_PAGE =
  /^(https:\/\/(?:[^/@]*@)?github\.com\/[^/]+\/[^/]+|https?:\/\/.+?\/-)\/(?:tree|commit|tags|releases\/tag)\/([^?]+?)\/?(?:\?.*)?$/;

/** Reads `URL` or `URL#REF`. Undefined when the text is not written like a git URL. */
export function parseGitUrl(typed: string): Remote | undefined {
  const text = typed.trim().replace(/^git\+(?=(https?|ssh|file):)/, '');
  if (!WITH_SCHEME.test(text) && !SCP_FORM.test(text)) return undefined;
  const [address = '', ...fragment] = text.split('#');
  const [, repository, pageRef] = WEB_PAGE.exec(address) ?? [];
  const url = repository?.replace(/\/-$/, '') ?? address;
  const shown = SCP_FORM.test(url) ? oneLine(url, 2000) : withoutCredentials(url);
  const ref = pageRef ?? (fragment.join('#') || undefined);
  if (ref !== undefined && !/^[\p{L}\p{N}_][^\s\p{Cc}~^:?*[\\]*$/u.test(ref)) {
    throw new Refusal(
      'bad-input',
      `"${oneLine(ref, 80)}" is not the name of a branch, tag or commit.`,
      'Write the address like https://host/code.git#v1.0.',
    );
  }
  return { url, shown, ref };
}

function withoutCredentials(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !PROTOCOLS.includes(url.protocol.slice(0, -1))) {
    // The address is not repeated: there is no telling which part of it is a password.
    throw new Refusal(
      'bad-input',
      'The address given to --code is not a git URL.',
      'Use https://, ssh://, git://, file:// or user@host:path, and percent-encode a password.',
    );
  }
  // Over SSH the user name is part of the address. Elsewhere it is often a token.
  if (url.protocol !== 'ssh:') url.username = '';
  url.password = '';
  url.search = '';
  return url.href;
}

/** Git's words about a remote, with nothing in them of what `shown` leaves out. */
export function conceal(text: string, { url, shown }: Remote): string {
  if (url === shown) return text;
  return text
    .replaceAll(url, shown)
    .replace(/:\/\/[^/\s]*@/g, '://')
    .replace(/(:\/\/[^\s'?]*)\?[^\s']*/g, '$1');
}
