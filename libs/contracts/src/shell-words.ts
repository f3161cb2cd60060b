/** Any text as one word of a shell's line, which expands nothing in it. It is quoted only if it needs to be. */
export function shellWord(text: string): string {
  const isPlain = /^(?!=)[\p{L}\w@%+=:,./-]+$/u.test(text);
  return isPlain ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export function shellWords(words: readonly string[]): string {
  return words.map(shellWord).join(' ');
}
