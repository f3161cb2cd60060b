import { Refusal } from '@replab/contracts';

const MAX_SECRETS = 20;
const NAME = /^[A-Za-z_][A-Za-z0-9_]{0,63}$/;
/** The model's keys would let an agent spend past the gateway. The lab sets the others itself. */
const RESERVED =
  /^((ANTHROPIC|OPENAI)_(API_KEY|AUTH_TOKEN|BASE_URL)|REPLAB_.*|LD_.*|.*_PROXY|PATH|HOME|USER|LANG|NODE_OPTIONS)$/i;

/** Reads each `--secret`. What is refused is not repeated, because it may be the secret itself. */
export function readSecretNames(typed: readonly string[], env: NodeJS.ProcessEnv): string[] {
  const names = [...new Set(typed.flatMap((list) => list.split(',').map((name) => name.trim())))];
  for (const name of names) {
    const isSet = Object.hasOwn(env, name);
    // An unquoted $HF_TOKEN arrives as the token, which may well look like a name.
    const mayBeValue = !isSet && (/[a-z]/.test(name) || Object.values(env).includes(name));
    if (!NAME.test(name) || mayBeValue) {
      throw new Refusal(
        'bad-usage',
        "--secret takes a variable's name, and not its value.",
        'Set the variable in your shell, and write it like --secret HF_TOKEN, with no $ and no =.',
      );
    }
    if (RESERVED.test(name)) {
      throw new Refusal(
        'bad-usage',
        `${name} cannot be granted: it is one of the lab's own variables.`,
        'Agents reach the model through the gateway. For any other token, choose another name.',
      );
    }
  }
  if (names.length <= MAX_SECRETS) return names;
  throw new Refusal('too-large', `A replication may have ${MAX_SECRETS} secrets.`, 'Give fewer.');
}

export function lacksSecret(name: string): string {
  return `${name} is not set here, or is too short to be a secret. The lab needs it to run.`;
}
