import type { Settings } from '@replab/contracts';
import { readSite, type Site } from '@replab/sandbox';

let last: { settings: string; site: Promise<Site> } | undefined;

/** The lab's proxy, mirrors and certificates. They are read once, since certificates are slow to parse. */
export function siteOf({ sandbox }: Settings): Promise<Site> {
  const settings = JSON.stringify(sandbox);
  if (last?.settings !== settings) last = { settings, site: readSite(sandbox, process.env) };
  return last.site;
}
