/** A typed event emitter for one event. */
export class Listeners<T> {
  private readonly all = new Set<(value: T) => void>();

  /** Returns a function that removes the listener. */
  readonly add = (listener: (value: T) => void): (() => void) => {
    this.all.add(listener);
    return () => void this.all.delete(listener);
  };

  emit(value: T): void {
    for (const listener of [...this.all]) listener(value);
  }
}
