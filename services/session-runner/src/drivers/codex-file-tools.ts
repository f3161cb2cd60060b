import type * as ChildProcess from 'node:child_process';
import type * as Fs from 'node:fs';
import type * as Path from 'node:path';
import type * as Readline from 'node:readline';

type Given = Partial<Record<string, string | number>>;

interface Tool {
  readonly description: string;
  readonly needs: Record<string, 'string'>;
  readonly takes?: Record<string, 'integer'>;
  run(given: Given): string;
}

interface Request {
  readonly id?: unknown;
  readonly method: string;
  readonly params?: { name?: string; arguments?: Given };
}

/**
 * An MCP server that reads, lists, searches and writes files, and can start nothing but ripgrep,
 * whose path is its argument. It runs inside the sandbox, where there are no packages, and travels
 * as its own source text: it may use nothing but its arguments and Node's globals.
 */
function serve(
  fs: typeof Fs,
  paths: typeof Path,
  children: typeof ChildProcess,
  readline: typeof Readline,
): void {
  // Codex cuts the middle out of a result much longer than this.
  const PAGE_BYTES = 24_000;

  const ripgrep = (...words: string[]) => {
    const everything = ['--no-config', '--no-ignore', '--hidden', '--sort=path'];
    const options = { encoding: 'utf8', maxBuffer: PAGE_BYTES, timeout: 50_000 } as const;
    const run = children.spawnSync(process.argv[1] ?? '', [...everything, ...words], options);
    const found = (run.output as unknown[] | null)?.join('').slice(0, PAGE_BYTES) ?? '';
    return run.error ? `${found}\n[Cut short. Ask for less.]` : found || 'Nothing was found.';
  };

  const tools: Record<string, Tool> = {
    read_file: {
      description: 'Reads a page of a text file, from the byte `offset` or else from its start.',
      needs: { path: 'string' },
      takes: { offset: 'integer' },
      run({ path, offset = 0 }) {
        const page = Buffer.alloc(PAGE_BYTES + 1);
        const file = fs.openSync(String(path), 'r');
        try {
          const length = fs.readSync(file, page, 0, page.length, Number(offset));
          if (length <= PAGE_BYTES) return page.toString('utf8', 0, length);
          // A page ends between two characters.
          let end = PAGE_BYTES;
          while (end > PAGE_BYTES - 3 && page.readUint8(end) >> 6 === 0b10) end--;
          return `${page.toString('utf8', 0, end)}\n[There is more from offset ${Number(offset) + end}.]`;
        } finally {
          fs.closeSync(file);
        }
      },
    },
    list_files: {
      description: 'Lists the files under a folder.',
      needs: { path: 'string' },
      run: ({ path }) => ripgrep('--files', '--', String(path)),
    },
    search_files: {
      description: 'Gives the lines that match a regular expression, in a file or under a folder.',
      needs: { pattern: 'string', path: 'string' },
      run: ({ pattern, path }) =>
        ripgrep(
          '--line-number',
          '--max-columns=500',
          '--max-columns-preview',
          '--',
          String(pattern),
          String(path),
        ),
    },
    write_file: {
      description: 'Writes a whole file, and makes its folder.',
      needs: { path: 'string', content: 'string' },
      run({ path, content }) {
        fs.mkdirSync(paths.dirname(String(path)), { recursive: true });
        fs.writeFileSync(String(path), String(content));
        return 'Written.';
      },
    },
  };

  const describe = ([name, { description, needs, takes }]: [string, Tool]) => {
    const members = Object.entries({ ...needs, ...takes }).map(
      ([key, type]) => [key, { type }] as const,
    );
    const properties = Object.fromEntries(members);
    return {
      name,
      description,
      inputSchema: { type: 'object', properties, required: Object.keys(needs) },
    };
  };

  const call = ({ name = '', arguments: given = {} }: Request['params'] = {}) => {
    try {
      const tool = tools[name];
      if (!tool) throw new Error(`There is no tool called ${name}.`);
      const missing = Object.keys(tool.needs).find((key) => typeof given[key] !== 'string');
      if (missing) throw new Error(`Give "${missing}" as a string.`);
      return { content: [{ type: 'text', text: tool.run(given) }] };
    } catch (error) {
      return { content: [{ type: 'text', text: String(error) }], isError: true };
    }
  };

  const answer = ({ method, params }: Request) => {
    if (method === 'tools/call') return { result: call(params) };
    if (method === 'tools/list') return { result: { tools: Object.entries(tools).map(describe) } };
    if (method !== 'initialize') return { error: { code: -32601, message: 'Method not found' } };
    const serverInfo = { name: 'files', version: '1' };
    return { result: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo } };
  };

  readline.createInterface({ input: process.stdin }).on('line', (line) => {
    const request = JSON.parse(line) as Request;
    if (request.id === undefined) return;
    process.stdout.write(
      `${JSON.stringify({ jsonrpc: '2.0', id: request.id, ...answer(request) })}\n`,
    );
  });
}

export const FILE_TOOLS_SOURCE = `(${serve.toString()})(...['fs', 'path', 'child_process', 'readline'].map(require));`;
