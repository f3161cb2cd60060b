// Runs JavaScript blocks in one global scope. See driver.sh for the protocol.
// V8's console mode gives top-level await, and lets a later block declare a name again.
const fs = require('node:fs');
const { Session } = require('node:inspector');
const Module = require('node:module');
const net = require('node:net');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { inspect } = require('node:util');

const PAPER = '/opt/replab/paper';
const MAIN = path.resolve('<paper>');
const LEAVING = Symbol('process.exit');
const reallyExit = process.exit.bind(process);
const session = new Session();

/** The block that is running. */
let block;

function finish(reply, { cutShort = true } = {}) {
  if (!block) return;
  if (cutShort) block.timers.forEach(clearTimeout);
  block = undefined;
  process.exitCode = undefined;
  fs.writeFileSync(`${PAPER}/javascript.out`, `${reply}\n`);
  awaitRequest();
}

const lineIn = (stack) => /<paper>:(\d+)/.exec(stack)?.[1];
const ending = (status, line = 0) =>
  Number(status ?? 0) === 0 ? 'ok' : `failed ${line} Node exited with status ${status}.`;

function fail(error, line = 0) {
  if (error === LEAVING) return;
  const isOurs = (text) =>
    /^\s+at .*(\/opt\/replab\/kernels\/|node:(in[st]|events|net))/.test(text);
  const shown = inspect(error).split('\n');
  process.stderr.write(`Uncaught ${shown.filter((text) => !isOurs(text)).join('\n')}\n`);
  const message = error instanceof Error ? `${error.name}: ${error.message}` : inspect(error);
  finish(`failed ${lineIn(error?.stack) ?? line} ${message.split('\n')[0].slice(0, 800)}`);
}

function run(index, first) {
  const code = fs.readFileSync(`${PAPER}/${index}.javascript`, 'utf8');
  const expression = `${'\n'.repeat(first - 1)}${code}\n//# sourceURL=<paper>`;
  const own = (block = { timers: [], settled: false });
  const request = { expression, replMode: true, awaitPromise: true };
  session.post('Runtime.evaluate', request, (unsettled, answer) => {
    own.settled = !unsettled;
    const details = answer?.exceptionDetails;
    if (!details || block !== own) return;
    const { objectId, value } = details.exception;
    // Only code that does not compile has a place of its own and no stack.
    const line = details.lineNumber < first - 1 ? 0 : details.lineNumber + 1;
    if (!objectId) return fail(value, line);
    const functionDeclaration = `function (error) { __replab.fail(error, ${line}); }`;
    const call = { objectId, functionDeclaration, arguments: [{ objectId }] };
    if (details.exception.type !== 'symbol') session.post('Runtime.callFunctionOn', call);
  });
}

function awaitRequest() {
  const fd = fs.openSync(`${PAPER}/javascript.in`, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  const pipe = new net.Socket({ fd, writable: false });
  pipe.once('data', (request) => {
    const [index, first] = String(request).trim().split(' ');
    if (index === 'end') reallyExit(0);
    pipe.destroy().once('close', () => run(index, Number(first)));
  });
}

// Code that the inspector runs cannot use `import()` itself.
const importer = new Module(MAIN);
importer._compile('module.exports = (name, options) => import(name, options);', MAIN);

async function load(request, names, line) {
  try {
    const loaded = await importer.exports(...request);
    const absent = names.find((name) => !(name in loaded));
    if (absent === undefined) return loaded;
    throw new TypeError(`The module '${request[0]}' does not export '${absent}'.`);
  } catch (error) {
    if (error instanceof Error) {
      error.stack = `${error.stack.replace(/\n.*<paper>:\d.*/g, '')}\n    at <paper>:${line}`;
    }
    throw error;
  }
}

const main = new Module(MAIN);
Object.assign(globalThis, {
  require: Object.assign(Module.createRequire(MAIN), { main }),
  module: main,
  exports: main.exports,
  __filename: MAIN,
  __dirname: path.dirname(MAIN),
});
Object.defineProperty(globalThis, '__replab', {
  value: {
    fail,
    load,
    importAt:
      (line) =>
      (...request) =>
        load(request, [], line),
    meta: { url: pathToFileURL(MAIN).href, filename: MAIN, dirname: path.dirname(MAIN) },
  },
});
process.argv[1] = MAIN;
Error.stackTraceLimit = 30;

// A block that fails takes its timers with it, as a script would.
for (const name of ['setTimeout', 'setInterval']) {
  globalThis[name] = new Proxy(globalThis[name], {
    apply(start, self, words) {
      const timer = Reflect.apply(start, self, words);
      block?.timers.push(timer);
      return timer;
    },
  });
}
// A server is there for later blocks, and does not keep its own from ending.
net.Server.prototype.listen = new Proxy(net.Server.prototype.listen, {
  apply: (listen, server, words) => Reflect.apply(listen, server, words).unref(),
});
process.exit = (status = process.exitCode) => {
  finish(ending(status, lineIn(new Error().stack)));
  throw LEAVING;
};
process.on('uncaughtException', (error) => {
  if (process.listenerCount('uncaughtException') === 1) fail(error);
});
// Like a script, a block ends when it has nothing left to wait for.
process.on('beforeExit', () => {
  if (block?.settled) finish(ending(process.exitCode), { cutShort: false });
  else finish('failed 0 The block awaits a promise that is never settled.');
});
// What a block prints must be in the pipe before the lab hears that it has ended.
for (const stream of [process.stdout, process.stderr]) stream._handle.setBlocking(true);

session.connect();
awaitRequest();
