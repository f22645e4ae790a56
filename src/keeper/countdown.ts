import type { Clock } from '../platform/clock';

/** Acts once a condition has held without a break for `ms`. */
export class Countdown {
  private cancel: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly ms: number,
    private readonly act: () => void,
  ) {}

  runWhile(holds: boolean): void {
    if (holds) {
      this.cancel ??= this.clock.after(this.ms, this.act);
    } else {
      this.cancel?.();
      this.cancel = undefined;
    }
  }
}
