import type { NatsConnection } from '@nats-io/transport-node';
import { clip } from '@replab/contracts';

const PREFIX = 'replab.activity';
const NOTICE_PREFIX = 'replab.notice';
const MAX_TEXT_LENGTH = 4000;

/** What is going on, for whoever watches. It is not history, and is not stored. */
export class Activity {
  constructor(private readonly connection: NatsConnection) {}

  /** What a running session is doing. Each line outdates the one before. */
  tell(name: string, line: string): void {
    this.publish(`${PREFIX}.${name}`, line);
  }

  /** Listens until the connection closes. */
  listen(name: string, onLine: (line: string) => void): void {
    this.subscribe(`${PREFIX}.${name}`, onLine);
  }

  /** Something that a human should read, such as that a file of theirs was set aside. */
  notify(name: string, notice: string): void {
    this.publish(`${NOTICE_PREFIX}.${name}`, notice);
  }

  listenForNotices(name: string, onNotice: (notice: string) => void): void {
    this.subscribe(`${NOTICE_PREFIX}.${name}`, onNotice);
  }

  private publish(subject: string, text: string): void {
    if (!this.connection.isClosed()) this.connection.publish(subject, clip(text, MAX_TEXT_LENGTH));
  }

  private subscribe(subject: string, onText: (text: string) => void): void {
    this.connection.subscribe(subject, {
      callback: (error, message) => {
        if (!error) onText(message.string());
      },
    });
  }
}
