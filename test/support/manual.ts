// The README and the pages of docs/, parsed as GitHub parses them.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import GithubSlugger from 'github-slugger';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { toString } from 'mdast-util-to-string';
import { gfm } from 'micromark-extension-gfm';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export function pageOf(path: string, text = readFileSync(join(ROOT, path), 'utf8')) {
  const tree = fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
  const slugger = new GithubSlugger();
  const anchors = nodesOf(tree, 'heading').map((heading) => slugger.slug(toString(heading)));
  return { path, text, tree, anchors };
}

export function readManual() {
  const pages = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
  return ['README.md', ...pages.map((name) => `docs/${name}`)].map((path) => pageOf(path));
}

export function nodesOf(node, ...types: string[]) {
  const under = (node.children ?? []).flatMap((child) => nodesOf(child, ...types));
  return types.includes(node.type) ? [node, ...under] : under;
}

export function blocksOf(page, language: string): string[] {
  return nodesOf(page.tree, 'code').flatMap(({ lang, value }) => (lang === language ? value : []));
}

/** Where the relative links in a page, or in one node of it, lead: a path from the root, and any anchor. */
export function linksOf(page, node = page.tree) {
  return nodesOf(node, 'link', 'image', 'definition')
    .filter(({ url }) => !URL.canParse(url))
    .map(({ url }) => {
      const [file, anchor] = url.split('#');
      return { url, path: file ? join(dirname(page.path), file) : page.path, anchor };
    });
}
