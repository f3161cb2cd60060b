import type { Language } from '@replab/contracts';

interface Prompts {
  readonly language: Language;
  readonly first: RegExp;
  readonly next: RegExp;
}

const PROMPTS: readonly Prompts[] = [
  { language: 'python', first: /^\s*>>>(?: |$)/, next: /^\s*\.\.\.(?: |$)/ },
  { language: 'python', first: /^\s*In \[[\d ]*\]:(?: |$)/, next: /^\s*\.{3,}:(?: |$)/ },
  { language: 'shell', first: /^\s*\$(?: |$)/, next: /^>(?: |$)/ },
  { language: 'r', first: /^\s*R?>(?: |$)/, next: /^\s*\+(?: |$)/ },
  { language: 'javascript', first: /^\s*>(?: |$)/, next: /^\.\.\.(?: |$)/ },
];

export interface Commands {
  readonly lines: readonly string[];
  /** The transcript shows one of them raising an exception. */
  readonly raises: boolean;
}

/** If a block starts with a prompt: what was typed, with an empty line for each line of output. */
export function commandsOf(lines: readonly string[], language: Language): Commands {
  const opening = lines.find((line) => !/^\s*(?:#|\/\/|$)/.test(line)) ?? '';
  const prompts = PROMPTS.find((each) => each.language === language && each.first.test(opening));
  if (prompts === undefined) return { lines, raises: false };

  const commands: string[] = [];
  let typing = false;
  let hereDocumentEnd: string | undefined;
  for (const line of lines) {
    const continued = language === 'shell' && /(?:\\|\||&&)$/.test(commands.at(-1) ?? '');
    let command: string | undefined;
    if (hereDocumentEnd !== undefined) {
      command = line.replace(prompts.next, '');
      if (command.trim() === hereDocumentEnd) hereDocumentEnd = undefined;
    } else if (prompts.first.test(line)) {
      command = line.replace(prompts.first, '');
      if (language === 'shell') {
        hereDocumentEnd = /(?<!<)<<-? ?["']?([A-Za-z_]\w*)/.exec(command)?.[1];
      }
    } else if (continued || (typing && prompts.next.test(line))) {
      command = line.replace(prompts.next, '');
    }
    typing = command !== undefined;
    commands.push(command ?? '');
  }
  const raises = lines.some((line) => line.trim() === 'Traceback (most recent call last):');
  return { lines: commands, raises: raises && language === 'python' };
}
