/** Words as a line for a shell, which expands none of them. Only those that need it are quoted. */
export function shellWords(words: readonly string[]): string {
  const quote = (word: string) => `'${word.replaceAll("'", String.raw`'\''`)}'`;
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote(word))).join(' ');
}
