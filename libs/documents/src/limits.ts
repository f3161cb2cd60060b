const MIB = 1024 * 1024;

/** What one document may cost. */
export const LIMITS = {
  sourceBytes: 2 * MIB,
  pdfBytes: 32 * MIB,
  /** For each file that the tools write, their logs included. */
  fileBytes: 64 * MIB,
  logBytes: 4 * MIB,
  timeoutMs: 120_000,
  warnings: 20,
} as const;
