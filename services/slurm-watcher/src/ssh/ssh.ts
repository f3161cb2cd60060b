/** One command's run on the login node. */
export interface Exchange {
  /** All of its standard input. If this throws, the command is hung up on and `run` throws the same. */
  readonly input: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** Reads its standard output, at its own pace. What it leaves unread is dropped. It may throw too. */
  readonly read: (output: AsyncIterable<Uint8Array>) => Promise<void>;
  /** Hangs up on it, and `run` throws the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

export interface Exit {
  /** 128 + N for signal N. The system's ssh gives 255 for every signal. */
  readonly status: number;
  /** The end of its standard error. */
  readonly stderr: string;
}

/** A way to the login node. All commands share one connection, which is made when one is needed. */
export interface Ssh {
  /**
   * A command that fails is a result. A connection that cannot be made, or that breaks, is a
   * `cluster-unreachable` refusal, and a host key or a login that is not accepted is `cluster-login`.
   */
  run(command: string, exchange: Exchange): Promise<Exit>;
  /** Ends the connection and whatever runs on it. A later `run` makes another. */
  close(): Promise<void>;
}
