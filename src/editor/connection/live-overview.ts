import { EventEmitter } from 'vscode';
import type { Overview } from '../../contract/summaries';
import type { ErrorReporter } from '../commands/error-reporter';
import { coalesced } from './coalesced';
import type { Link } from './link';

/** The latest overview, read once for the tree, the badge and the status bar. */
export class LiveOverview {
  /** Absent until the first answer. It stays while the owner is away. */
  current: Overview | undefined;

  private readonly changes = new EventEmitter<void>();

  /** Also fires when the connection's state changes. */
  readonly onChange = this.changes.event;

  constructor(devam: Link, errors: ErrorReporter) {
    const read = coalesced(async () => {
      this.current = await devam.call('overview', {});
      this.changes.fire();
    });
    devam.onEvent((event) => {
      if (event.type === 'changed') errors.quietly(read());
    });
    devam.onState(() => this.changes.fire());
  }
}
