import { useEffect, useState } from 'preact/hooks';
import type { ApprovalSummary } from '../../src/contract/summaries';
import { ApprovalCard } from '../components/approval-card';

/** Longer than the second half of a double tap, and shorter than reading a command. */
const settleMs = 600;

/** Cards take no taps just after the list has changed, when a finger may be on its way to the one that was there. */
export function Approvals({
  approvals,
  withOrigin = false,
}: {
  approvals: ApprovalSummary[];
  withOrigin?: boolean;
}) {
  const shown = approvals.map(({ id }) => id).join();
  const [settled, setSettled] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setSettled(shown), settleMs);
    return () => clearTimeout(timer);
  }, [shown]);

  if (approvals.length === 0) return null;
  return (
    <div class={settled === shown ? 'stack approvals' : 'stack approvals settling'}>
      {approvals.map((approval) => (
        <ApprovalCard
          key={approval.id}
          approval={approval}
          origin={withOrigin ? `${approval.project} #${approval.task}` : undefined}
        />
      ))}
    </div>
  );
}
