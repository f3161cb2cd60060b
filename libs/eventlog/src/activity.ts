import type { NatsConnection } from '@nats-io/transport-node';
import { clip } from '@replab/contracts';

const PREFIX = 'replab.activity';
const MAX_LINE_LENGTH = 4000;

/** What a running session is doing, for whoever watches. It is not history, and is not stored. */
export class Activity {
  constructor(private readonly connection: NatsConnection) {}

  tell(name: string, line: string): void {
    if (this.connection.isClosed()) return;
    this.connection.publish(`${PREFIX}.${name}`, clip(line, MAX_LINE_LENGTH));
  }

  /** Listens until the connection closes. */
  listen(name: string, onLine: (line: string) => void): void {
    this.connection.subscribe(`${PREFIX}.${name}`, {
      callback: (error, message) => {
        if (!error) onLine(message.string());
      },
    });
  }
}
