import { existsSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { encodeText, LAYOUT } from '@replab/contracts';
import { findPassage, parseClaims } from '@replab/evidence';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { folderWith } from '../../../../test/support/folders.ts';
import { pdfWith } from '../../../../test/support/pdf-fixture.ts';
import { refusalOf } from '../../../../test/support/refusals.ts';
import { readPaper } from './paper.ts';

const SENTENCE = 'The slope of the cumulative logit model is -0.0456 in this sample.';
const read = (name, content, others = {}) =>
  readPaper(join(folderWith({ [name]: content, ...others }), name));

describe('a PDF', () => {
  it('keeps its bytes, and gives its text page by page', async () => {
    const pdf = pdfWith([[SENTENCE], ['Table 2']], { title: 'Budworm phenology' });
    const paper = await read('mon article été (2).pdf', pdf);
    expect(paper).toMatchObject({ path: 'paper/paper.pdf', title: 'Budworm phenology' });
    expect(paper.text).toBe(`[Page 1]\n${SENTENCE}\n\n[Page 2]\nTable 2\n`);
    expect(pdf.equals(paper.bytes)).toBe(true);
  });

  it('loses the dots of a scatter plot, but not a lone symbol', async () => {
    const pdf = pdfWith([[SENTENCE, ...Array(25).fill('l ll l'), 'Figure 1'], ['q']]);
    const { text } = await read('a.pdf', pdf);
    expect(text).toBe(`[Page 1]\n${SENTENCE}\nFigure 1\n\n[Page 2]\nq\n`);
  });

  it('is known by its content, whatever its name', async () => {
    expect((await read('2106.01234v2', pdfWith([[SENTENCE]]))).path).toBe('paper/paper.pdf');
  });

  it.each(['', 'Microsoft Word - draft 3.docx', 'main.dvi'])(
    'that declares the title "%s" is titled by its largest words',
    async (title) => {
      const heading = ['Ordinal models', 'of budworms'].map((text) => ({ text, size: 18 }));
      const pdf = pdfWith([['Journal of Insects', ...heading, SENTENCE]], { title });
      expect((await read('a.pdf', pdf)).title).toBe('Ordinal models of budworms');
    },
  );
});

describe('a paper in text', () => {
  const markdown = '# Phénologie\n\nLa pente est 0.5.\n';

  it.each([
    ['with a BOM and CRLF', Buffer.from(`\uFEFF${markdown.replaceAll('\n', '\r\n')}`)],
    ['as UTF-16', Buffer.from(`\uFEFF${markdown}`, 'utf16le')],
    ['as Windows-1252', Buffer.from(markdown, 'latin1')],
    ['with colour codes', Buffer.from(`\x1b[32m${markdown}\x1b[0m`)],
    ['with decomposed accents', Buffer.from(markdown.normalize('NFD'))],
  ])('saved %s reads like a clean one, and its original is kept', async (_, bytes) => {
    const paper = await read('Paper.MD', bytes);
    expect(paper).toMatchObject({ path: 'paper/paper.md', text: markdown, title: 'Phénologie' });
    expect(bytes.equals(paper.bytes)).toBe(true);
  });

  it('in Japanese is not taken for a binary file', async () => {
    const text = 'これはきのうの結果です。'.repeat(1000);
    expect((await read('a.txt', text)).text).toBe(text);
  });

  it('called paper.txt does not take the place of the extracted text', async () => {
    const { path } = await read('paper.txt', SENTENCE);
    expect(path).toMatch(/^paper\//);
    expect(path).not.toBe(LAYOUT.paperText);
  });

  it.each([
    ['a.md', '---\nauthor: X\ntitle: "Budworms: a study"\n---\n# Intro', 'Budworms: a study'],
    ['a.md', '---\ntitle: >\n  Budworms\n  again\n---\n# Intro', 'Budworms again'],
    ['a.md', '```sh\n# install\n```\n\n# **Budworms** #\n', 'Budworms'],
    ['a.md', 'Budworms\n========\n\ntext\n\n# Methods\n', 'Budworms'],
    ['a.txt', '\n\n  Budworms \x01 in spring\nand more text here', 'Budworms in spring'],
    [
      'a.tex',
      "%\\title{Old}\n\\title[Short]{Ph\\'{e}nologie of \\emph{C. occidentalis}\\\\ \\& kin\\thanks{For {all}}}",
      'Phénologie of C. occidentalis & kin',
    ],
    ['my draft.tex', '\\section{One}', 'my draft'],
  ])('%s holding %j is titled "%s"', async (name, content, title) => {
    expect((await read(name, content)).title).toBe(title);
  });

  it('in LaTeX includes the files it inputs, but none commented out or outside its folder', async () => {
    const folder = folderWith({
      'private.tex': 'PRIVATE',
      'p/main.tex': '\\input{sec/results}\n% \\input{old}\n\\input{../private}\\input{gone}',
      'p/sec/results.tex': '5\\% \\include{table.tex} \\input{main}',
      'p/table.tex': '-0.0456',
      'p/old.tex': 'OLD',
    });
    expect((await readPaper(join(folder, 'p/main.tex'))).text).toBe(
      '5\\% -0.0456 \\input{main}\n% \\input{old}\n\\input{../private}\\input{gone}',
    );
  });

  it('is found under "~", which a shell leaves alone after an equals sign', async () => {
    vi.stubEnv('HOME', folderWith({ 'a.txt': SENTENCE }));
    expect((await readPaper('~/a.txt').finally(vi.unstubAllEnvs)).text).toBe(SENTENCE);
  });
});

describe('a paper is refused with the cause when it is', () => {
  const stamp = ['Downloaded from the library of a university on a Monday'];

  it.each([
    ['empty', 'a.pdf', '', /is empty/],
    ['blank', 'a.md', '\uFEFF \r\n\r\n', /is empty/],
    ['encrypted', 'a.pdf', pdfWith([[SENTENCE]], { locked: true }), /encrypted/],
    ['cut short', 'a.pdf', pdfWith([[SENTENCE]]).subarray(0, 300), /damaged/],
    ['a scan', 'a.pdf', pdfWith([[], []]), /scan/],
    ['a scan with a stamp on each page', 'a.pdf', pdfWith(Array(6).fill(stamp)), /scan/],
    ["a publisher's login page", 'a.pdf', '<!DOCTYPE html><p>Sign in', /web page/],
    ['an archive', 'a.tar.gz', gzipSync(SENTENCE), /neither a PDF nor/],
    ['rich text', 'a.rtf', '{\\rtf1\\ansi Budworms}', /neither a PDF nor/],
    ['too many pages', 'a.pdf', pdfWith(Array(1001).fill([])), /1,001 pages; the limit/],
    ['too much text', 'a.txt', 'word '.repeat(2_000_000), /the limit is 8 MiB/],
    ['made of too many files', 'a.tex', '\\input{b}'.repeat(501), /limit of 500 files/],
  ])('%s', async (_, name, content, cause) => {
    const refusal = await refusalOf(read(name, content));
    expect(refusal.message).toMatch(cause);
    expect(refusal.message).toContain(name);
    expect(refusal.blame).toBe('input');
  });

  it('missing, a folder, a device or an address', async () => {
    const folder = folderWith();
    const messageFor = async (path) => (await refusalOf(readPaper(path))).message;
    expect(await messageFor(join(folder, 'a.pdf'))).toMatch(/a\.pdf" does not exist/);
    expect(await messageFor(folder)).toMatch(/is a folder/);
    expect(await messageFor('')).toMatch(/empty path/);
    expect(await messageFor('/dev/null')).toMatch(/device/);
    expect(await messageFor('https://journal.example/a.pdf')).toMatch(/an address/);
  });

  it('oversized', async () => {
    const file = join(folderWith({ 'a.pdf': '%PDF-' }), 'a.pdf');
    truncateSync(file, 3 * 1024 ** 3);
    expect((await refusalOf(readPaper(file))).message).toMatch(/3 GiB; the limit is 100 MiB/);
  });
});

const REAL_PAPER = fileURLToPath(
  new URL('../../../../../shared/data/papers/boersch-supan-2021-budworm.pdf', import.meta.url),
);
const isAbsent = !existsSync(REAL_PAPER);
if (isAbsent) console.warn(`Skipped the tests on a published paper: ${REAL_PAPER} is absent.`);

describe.skipIf(isAbsent)('the published budworm paper', () => {
  let paper;
  beforeAll(async () => {
    paper = await readPaper(REAL_PAPER);
  });
  const passageOf = (expected, statement, source) => {
    const toml = `[[claim]]\nid="a"\noutput="results/a.json"\nkey="a"\nexpected="${expected}"\nstatement="${statement}"\nsource="${source}"`;
    return findPassage(parseClaims(encodeText(toml))[0], paper.text);
  };

  it('gives its title, and the rows of its tables', () => {
    expect(paper.title).toMatch(/^\[Re\] Modeling Insect Phenology .* Ratio Models$/);
    expect(paper.text).toMatch(/^58 16 0 0 0 0 0 0$/m);
  });

  it.each(['-0.0456', '\u22120.0456', '\u20100.0456'])('shows β = %s in its table row', (beta) => {
    expect(passageOf(beta, 'The slope of the cumulative logit model', 'Table 2')).toEqual({
      found: true,
      passage: expect.stringMatching(/ 27\.\d+ \u20100\.0456 logit/),
    });
  });

  it("shows b² = 1.559 in the original study's row", () => {
    expect(passageOf('1.559', 'The original study gives b²', 'Table 3')).toEqual({
      found: true,
      passage: expect.stringMatching(/^Original .* 1\.559/),
    });
  });

  it.each(['-0.0465', '-1.559', '1.5591'])('is not taken to print %s', (value) => {
    expect(passageOf(value, 'The slope of the logit model', 'Table 2').found).toBe(false);
  });
});
