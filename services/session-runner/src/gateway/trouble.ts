/** Why a session could not use the model, through no fault of its agent. */
export interface Trouble {
  readonly cause: 'budget' | 'key-refused' | 'outage' | 'fault';
  readonly detail: string;
  /** In an outage, how long the upstream asked to be left alone. */
  readonly retryAfterMs?: number | undefined;
}

export function fault(detail: string): Trouble {
  return { cause: 'fault', detail };
}
