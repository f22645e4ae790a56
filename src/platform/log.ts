/** Never log a prompt, an answer, an environment or a key. */
export interface Log {
  info(line: string): void;
  warn(line: string): void;
}
