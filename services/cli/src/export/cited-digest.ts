import { Digest, oneLine, Refusal } from '@replab/contracts';

/** A digest as it is copied from a paper, where it may be in groups or broken over lines. */
export function citedDigest(typed: string): Digest {
  const bare = typed
    .replace(/[\s\p{Cf}\p{Pd}]/gu, '')
    .toLowerCase()
    .replace(/^sha256:/, '');
  if (Digest.safeParse(bare).success) return bare;
  const flaw = /^[0-9a-f]*$/.test(bare) ? `has ${bare.length} digits` : 'is not hexadecimal';
  throw new Refusal(
    'bad-usage',
    `The digest "${oneLine(typed, 100)}" ${flaw}.`,
    'Give --head all 64 digits of the head digest. A part of it, or a commit id, would prove too little.',
  );
}
