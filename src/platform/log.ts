/** Where a part says what it did. Never give it a prompt, an answer, an environment or a key. */
export interface Log {
  info(line: string): void;
  warn(line: string): void;
}
