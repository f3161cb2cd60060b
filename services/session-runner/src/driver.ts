import type { Mount } from '@replab/sandbox';
import type { Role } from '@replab/contracts';

/** Where a session finds things inside its sandbox. */
export const INSIDE = {
  workspace: '/workspace',
  prompts: '/prompts',
  session: '/session',
  brief: '/session/brief.md',
  /** The role's system prompt: the shared rules and then its own. */
  systemPrompt: '/session/system-prompt.md',
  changes: '/session/changes.diff',
  history: '/session/history.txt',
  outcome: '/session/outcome.json',
  scratch: '/scratch',
  agent: '/opt/agent',
} as const;

export interface Launch {
  readonly command: readonly [string, ...string[]];
  readonly env: Readonly<Record<string, string>>;
  readonly mounts: readonly Mount[];
}

/** What one line of an agent's standard output means to the runner. */
export interface Sign {
  /** A few words for whoever is watching, such as "Bash: python code/fit.py". */
  readonly activity?: string;
  /** The agent says that it has ended, with the error that ended it if there was one. */
  readonly ended?: { readonly error: string | null };
}

/** How to start one kind of agent, and how to read what it prints. */
export interface Driver {
  /** Whether it prints as it works, so that a long silence means it hangs. */
  readonly talkative: boolean;
  launch(role: Role): Launch;
  read(line: string): Sign;
}

/** A part of a transcript, for a person to read. The text is as the agent or its tools wrote it. */
export interface Said {
  /** The agent's words, a tool call, a tool's output, or a remark such as the final error. */
  readonly kind: 'text' | 'call' | 'result' | 'note';
  readonly text: string;
}
