import type * as ChildProcess from 'node:child_process';
import type * as Net from 'node:net';
import type * as Os from 'node:os';

/**
 * Runs inside a sandbox as `launcher SOCKET_FOLDER PORT,PORT COMMAND...`. It forwards each port on
 * the sandbox's loopback to the unix socket of that name, then runs the command.
 *
 * It travels as its own source text, so it may use nothing but its arguments and Node's globals.
 * In return there is no file to find, whether this library is compiled, bundled or run from source.
 */
function launch(net: typeof Net, children: typeof ChildProcess, os: typeof Os): void {
  const [folder = '', ports = '', program = '', ...words] = process.argv.slice(2);
  // An agent that stops its own servers with `pkill node` must not lose its way to the model.
  process.title = 'replab-launcher';

  const forward = (port: string) =>
    new Promise<void>((listening) => {
      const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (inside) => {
        const outside = net.connect({ path: `${folder}/${port}.sock`, allowHalfOpen: true });
        inside.on('error', () => outside.destroy()).pipe(outside);
        // Ending, unlike destroying, still delivers a reply that came before the failure.
        outside.on('error', () => inside.end().resume()).pipe(inside);
      });
      server.listen(Number(port), '127.0.0.1', listening);
    });

  void Promise.all(ports.split(',').map(forward)).then(() => {
    children.spawn(program, words, { stdio: 'inherit' }).on('exit', (code, signal) => {
      process.exit(signal ? 128 + os.constants.signals[signal] : code);
    });
  });
}

export const LAUNCHER_SOURCE = `(${launch.toString()})(require('net'), require('child_process'), require('os'));\n`;
