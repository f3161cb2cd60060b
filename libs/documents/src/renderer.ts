import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { decodeText, explain, formatBytes, isRefusal, oneLine, tail } from '@replab/contracts';
import type { RunResult, Sandbox } from '@replab/sandbox';
import { readUntrusted } from '@replab/workspace';
import { LIMITS } from './limits.ts';
import type { Failure, Pdf, Rendered, RenderRequest } from './rendered.ts';
import { firstLatexError, warningsIn } from './tool-output.ts';

/** `src/` and `dist/` are siblings, so this holds for both. */
const ASSETS = fileURLToPath(new URL('../assets', import.meta.url));

/** How `render.sh` says that the machine lacks something; a shell says the same of itself. */
const EXIT_UNAVAILABLE = 127;
/** 128 + SIGXFSZ. */
const EXIT_FILE_TOO_LARGE = 153;

/** Turns a project's documents into PDFs, each in a fresh sandbox with no network. */
export class Renderer {
  constructor(private readonly sandbox: Sandbox) {}

  /** One result for each document, in order. A document that fails does not affect the others. */
  async render(request: RenderRequest): Promise<Rendered[]> {
    const results: Rendered[] = [];
    for (const [index, document] of request.documents.entries()) {
      const result = await this.renderOne(request, document, index).catch((error: unknown) =>
        unavailable(`${document} was not rendered. ${explain(error)}`),
      );
      results.push({ document, ...result });
    }
    return results;
  }

  private async renderOne(
    request: RenderRequest,
    document: string,
    index: number,
  ): Promise<Pdf | Failure> {
    if (request.signal?.aborted) return stopped(document);
    const extension = posix.extname(document);
    if (extension !== '.md' && extension !== '.tex') {
      return faulty(`${document} is neither Markdown (.md) nor LaTeX (.tex).`);
    }
    const source = await readUpTo(request.folder, document, LIMITS.sourceBytes);
    if (source === undefined) {
      return faulty(`${document} is not a file in the project. Links are not followed.`);
    }
    if (source === 'too-large') {
      const limit = formatBytes(LIMITS.sourceBytes);
      return faulty(`${document} is over ${limit}. Move long listings to files of their own.`);
    }

    const workFolder = join(request.scratch, String(index));
    await mkdir(workFolder);
    await writeFile(join(workFolder, `source${extension}`), printable(decodeText(source)));

    let output = '';
    const run = await this.sandbox.run({
      key: `${request.key}-${index}`,
      owner: request.owner,
      command: ['sh', '/assets/render.sh', extension],
      workdir: '/render',
      env: {
        DOCUMENT_FOLDER: posix.join('/project', posix.dirname(document)),
        DOCUMENT_NAME: basename(document),
        DOCUMENT_FOOTER: oneLine(request.footer, 80),
        DOCUMENT_DATE: request.time.toLocaleDateString('en-GB', {
          dateStyle: 'long',
          timeZone: 'UTC',
        }),
        SOURCE_DATE_EPOCH: String(Math.floor(request.time.getTime() / 1000)),
        MAX_FILE_BYTES: String(LIMITS.fileBytes),
      },
      mounts: [
        { source: request.folder, target: '/project', writable: false },
        { source: ASSETS, target: '/assets', writable: false },
        { source: workFolder, target: '/render', writable: true },
      ],
      network: 'none',
      timeoutMs: LIMITS.timeoutMs,
      signal: request.signal,
      onOutput: (chunk) => {
        output = tail(output + chunk.toString(), 2000);
      },
    });
    return collect(document, workFolder, run, output);
  }
}

async function collect(
  document: string,
  workFolder: string,
  run: RunResult,
  output: string,
): Promise<Pdf | Failure> {
  const read = async (name: string) => {
    const bytes = await readUpTo(workFolder, name, LIMITS.fileBytes);
    return bytes instanceof Uint8Array
      ? new TextDecoder().decode(bytes.subarray(0, LIMITS.logBytes))
      : '';
  };
  const lastLine = output.trim().split('\n').at(-1) ?? '';

  if (run.ended === 'aborted') return stopped(document);
  if (run.ended === 'timed-out') {
    const seconds = LIMITS.timeoutMs / 1000;
    return faulty(`${document} took over ${seconds} s. Look for a macro that calls itself.`);
  }
  if (run.exitCode === EXIT_UNAVAILABLE) return unavailable(lastLine);
  if (run.exitCode === EXIT_FILE_TOO_LARGE) return tooLarge(document);

  const log = await read('document.log');
  const pdf =
    run.exitCode === 0 ? await readUpTo(workFolder, 'document.pdf', LIMITS.pdfBytes) : undefined;
  if (pdf === undefined) {
    const error = firstLatexError(log, document);
    if (error !== undefined) return { problem: error, cause: 'document' };
    return faulty(`${document} gave no PDF. ${lastLine}`);
  }
  if (pdf === 'too-large') return tooLarge(document);
  const said = [await read('warnings.txt'), await read('document.blg'), log].join('\n');
  return { pdf, warnings: warningsIn(said) };
}

function readUpTo(folder: string, path: string, maxBytes: number) {
  return readUntrusted(folder, path, maxBytes).catch((error: unknown) => {
    if (!isRefusal(error, 'too-large')) throw error;
    return 'too-large' as const;
  });
}

/** TeX stops at a control character, and a pasted log is full of them and of colour codes. */
function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\t\n])\p{Cc}/gu, '');
}

function faulty(problem: string): Failure {
  return { problem: oneLine(problem, 400), cause: 'document' };
}

function unavailable(problem: string): Failure {
  return { problem: oneLine(problem, 400), cause: 'unavailable' };
}

function stopped(document: string): Failure {
  return unavailable(`The render of ${document} was stopped.`);
}

function tooLarge(document: string): Failure {
  const limit = formatBytes(LIMITS.pdfBytes);
  return faulty(`${document} gives over ${limit} of output. Use smaller figures or fewer pages.`);
}
