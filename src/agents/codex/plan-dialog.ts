import type { Answer } from '../../model/approval';
import { DevamError } from '../../model/errors';
import { newId } from '../../platform/ids';
import type { AgentHost } from '../adapter';

/** The key of each choice. It is pressed only while the screen shows that choice under it. */
const choices = {
  allow: { key: '1', shown: /^\W*1\. Yes, implement this plan/m },
  deny: { key: '3', shown: /^\W*3\. No, stay in Plan mode/m },
};

/** "Implement this plan?", which the TUI asks by itself after a turn in plan mode. Its server knows nothing of it. */
export class PlanDialog {
  private open: { approvalId: string; answer?: Answer } | undefined;

  constructor(private readonly host: Pick<AgentHost, 'signal' | 'terminal'>) {}

  get approvalId(): string | undefined {
    return this.open?.approvalId;
  }

  /** Call when the screen changes, with the plan that the TUI may be asking about. */
  look(proposed: string | undefined): void {
    const plan = proposed !== undefined && this.isShown() ? proposed : undefined;
    if (plan !== undefined && !this.open) {
      this.open = { approvalId: newId() };
      this.host.signal({ type: 'asked', approvalId: this.open.approvalId, ask: { kind: 'plan', plan } });
    } else if (plan === undefined && this.open) {
      this.host.signal({ type: 'settled', by: this.open.answer ? 'devam' : 'terminal', ...this.open });
      this.open = undefined;
    }
  }

  answer(answer: Answer): void {
    if (answer.decision === 'choose') throw new DevamError('bad-input', 'A plan is allowed or denied.');
    if (!this.open || this.open.answer || !this.isShown()) {
      throw new DevamError('conflict', 'Codex is no longer asking that. This answer was not sent.');
    }
    this.open.answer = answer;
    this.host.terminal.write(choices[answer.decision].key);
  }

  private isShown(): boolean {
    const screen = this.host.terminal.view().lines.join('\n');
    return Object.values(choices).every(({ shown }) => shown.test(screen));
  }
}
