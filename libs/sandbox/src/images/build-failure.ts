import { explain, Refusal } from '@replab/contracts';
import { withoutLogins, type BuildLog } from './build-log.ts';

/** By what the tools say. The first that matches is given. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [
    /no space left|quota exceeded/i,
    "The disk is full. Make room in the lab's folder and the engine's store, or add --slim.",
  ],
  [
    /certificate verif|x509:|SSL certificate problem|UnknownIssuer|self.signed|issuer cert/i,
    'If your site signs its own certificates, set ca_bundle under [sandbox] in replab.toml.',
  ],
  [
    /pull access denied|manifest unknown|registry-1|pinging container registry|initializing source|invalid reference/i,
    'The base could not be fetched. Pull it yourself first, or give --base a folder or tarball.',
  ],
  [
    /resolv(e|ing)\b.*(host|proxy|')|name resolution|network is unreachable|could not connect|timed out|\b407\b|bridge/i,
    'The build could not reach the network. Add --host-network, or set proxy under [sandbox] in replab.toml.',
  ],
  [
    /apt-get: not found|unable to locate package|no installation candidate/i,
    'The base must be Ubuntu 24.04, with universe, or Debian 12.',
  ],
];

/** Says which step failed, shows how it ended, and guesses what would help. */
export function buildFailure(cause: unknown, log: BuildLog): Refusal {
  if (cause instanceof Refusal) return cause;
  const lines = [...log.tail, withoutLogins(explain(cause))];
  const remedy = REMEDIES.find(([sign]) => lines.some((line) => sign.test(line)))?.[1];
  return new Refusal(
    'work-failed',
    [`The build failed at "${log.title}":`, ...lines].join('\n'),
    `${remedy ?? 'Mend that, and run the command again.'} The whole log is ${log.path}.`,
    { cause },
  );
}
