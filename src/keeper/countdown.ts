/** Acts once a condition has held without a break for `ms`. */
export class Countdown {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly ms: number,
    private readonly act: () => void,
  ) {}

  runWhile(holds: boolean): void {
    if (holds) {
      // Node fires a longer timer at once.
      this.timer ??= setTimeout(this.act, Math.min(this.ms, 2 ** 31 - 1));
    } else {
      clearTimeout(this.timer);
      this.timer = undefined;
    }
  }
}
