export const RUNNER = { actor: 'service:session-runner' } as const;
