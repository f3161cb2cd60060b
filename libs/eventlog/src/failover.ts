import { JetStreamApiCodes } from '@nats-io/jetstream';
import {
  NatsConnectionImpl,
  RequestError,
  TimeoutError,
  type Msg,
  type NatsConnection,
  type RequestOptions,
} from '@nats-io/transport-node';

/** For a request to several servers. An election and a move to another server fit in it twice. */
export const FAILOVER_MS = 30_000;
const RESEND_MS = 1_500;
const REFUSED_PAUSE_MS = { first: 20, longest: 500 };
/** A server that has been of no use for this long is left for the next. */
const MOVE_MS = 6_000;

const TO_JETSTREAM = /^(\$JS\.API|\$KV|replab\.(log|blob))\./;
const TEMPORARILY_UNAVAILABLE = 10008;
/** The second says that a rival write is on its way, which may be an earlier sending of this one. */
const UNDECIDED: unknown[] = [
  TEMPORARILY_UNAVAILABLE,
  JetStreamApiCodes.StreamWrongLastSequenceUnknown,
];

/** The servers had no leader, or were out of reach, for as long as a request could wait. */
export class NoAnswer extends TimeoutError {
  constructor(waitedMs: number) {
    super();
    this.message = `The lab's NATS servers gave no answer in ${Math.round(waitedMs / 1000)} seconds`;
  }
}

/**
 * Carries requests to JetStream through the loss of a server. While a leader is chosen they are
 * refused or dropped, so each is sent again until its time is up: all are reads, guarded writes, or
 * writes of a whole value. A server that is cut off closes no connection, and one that is cut off
 * from its peers even answers pings, so a server is judged by whether JetStream answers through it.
 */
export function withFailover(connection: NatsConnection, mayMove: boolean): NatsConnection {
  const request = connection.request.bind(connection);
  let usefulAt = performance.now();

  function moveIfUseless(askedAt: number): void {
    if (!mayMove || performance.now() - Math.max(usefulAt, askedAt) < MOVE_MS) return;
    if (!(connection instanceof NatsConnectionImpl) || !connection.protocol.connected) return;
    // `reconnect()` first waits for what is unsent, which a silent server never takes.
    void connection.protocol.transport.close();
    usefulAt = Infinity;
  }
  void (async () => {
    for await (const { type } of connection.status()) {
      if (type === 'reconnect') usefulAt = performance.now();
    }
  })();

  connection.request = (subject, payload, options) => {
    if (!options || !isRepeatable(subject, options)) return request(subject, payload, options);
    const askedAt = performance.now();
    return new Promise<Msg>((resolve, reject) => {
      const timers = [
        setTimeout(() => end(new NoAnswer(options.timeout)), options.timeout),
        setInterval(moveIfUseless, 500, askedAt),
      ];
      let resending: NodeJS.Timeout | undefined;
      let pauseMs = REFUSED_PAUSE_MS.first;
      let isOver = false;

      function end(outcome: Msg | Error) {
        isOver = true;
        for (const timer of [...timers, resending]) clearTimeout(timer);
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      }
      function sendAgainIn(delayMs: number) {
        clearTimeout(resending);
        if (isOver) return;
        const timer = setTimeout(() => {
          // On a slow link the answer is only queued, and then it comes before that to a ping.
          const sendIfDue = () => {
            if (timer === resending && !isOver) send();
          };
          connection.flush().then(sendIfDue, sendIfDue);
        }, delayMs);
        resending = timer;
      }
      const refused = () =>
        sendAgainIn((pauseMs = Math.min(2 * pauseMs, REFUSED_PAUSE_MS.longest)));
      // An earlier sending may still be answered, and then that answer counts.
      function send() {
        sendAgainIn(RESEND_MS);
        request(subject, payload, options).then(
          (answer) => {
            if (UNDECIDED.includes(errorCodeIn(answer))) refused();
            else {
              usefulAt = performance.now();
              end(answer);
            }
          },
          (error: unknown) => {
            if (error instanceof RequestError && error.isNoResponders()) refused();
            else if (!(error instanceof TimeoutError)) end(error as Error);
          },
        );
      }
      send();
    });
  };
  return connection;
}

/** A restore's writes overlap and must keep their order. A consumer that is not deleted expires. */
function isRepeatable(subject: string, { headers }: RequestOptions): boolean {
  return (
    TO_JETSTREAM.test(subject) &&
    !subject.startsWith('$JS.API.CONSUMER.DELETE.') &&
    !headers?.has('Nats-Expected-Last-Sequence')
  );
}

function errorCodeIn(answer: Msg): number | undefined {
  // An error is short, and a blob is not worth parsing twice.
  if (answer.data.length > 1000 || !answer.string().includes('"err_code"')) return undefined;
  return answer.json<{ error?: { err_code?: number } }>().error?.err_code;
}
