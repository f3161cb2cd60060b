const MAX_LENGTH = 40;

/** Any text as the start of a name in the log, or as nothing. */
export function slug(text: string): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const dashed = plain.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
  if (dashed.length <= MAX_LENGTH) return dashed;
  return dashed.slice(0, MAX_LENGTH + 1).replace(/-[^-]*$/, '');
}
