/** A failure that the egress proxy answers with a status of its choosing. Any other is a 502. */
export class Denial extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}
