export const EXIT_FAILED = 1;
export const EXIT_MACHINE_LACKS = 3;

/** A reason to stop that the user can act on. The message includes the remedy. */
export class SetupError extends Error {
  /**
   * @param {string} message
   * @param {number} exitCode
   */
  constructor(message, exitCode) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** @param {string} message */
export function say(message) {
  process.stderr.write(`replab setup: ${message}\n`);
}
