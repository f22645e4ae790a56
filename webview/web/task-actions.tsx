import { useState } from 'preact/hooks';
import type { TaskRecord } from '../../src/contract/task-record';
import { Button } from '../components/button';
import { LineCounts } from '../components/file-list';
import { useSurface } from '../components/surface';
import { useOnce } from '../components/use-outgoing';
import { useRequest } from '../components/use-request';
import { linkTo } from './place';
import { said } from './said';

/** What takes no words. Reviews, retries and hand-offs are asked for in the box. */
export function TaskActions({
  task: { number: task, status, runs, currentRun, changes },
}: {
  task: TaskRecord;
}) {
  const { devam, words } = useSurface();
  const { request, busy, problem } = useRequest();
  const once = useOnce(`continue:${task}`);
  const [warnings, setWarnings] = useState<string[]>([]);
  const run = runs.find(({ number }) => number === currentRun);
  const working = runs.some(({ standing }) => standing === 'working' || standing === 'waiting');
  const stalled = !run || (!run.launch && run.queued > 0);

  const action = (label: string, act: () => Promise<unknown>) => (
    <Button disabled={busy} onClick={() => request(act)}>
      {label}
    </Button>
  );
  const setStatus = async (status: 'open' | 'done') =>
    setWarnings((await devam.call('task.status', { task, status })).warnings);
  const finish = async () => {
    if (!working || confirm(said.task.confirmDone)) await setStatus('done');
  };

  return (
    <>
      <div class="row">
        {changes && (
          <a class="button" href={linkTo({ view: 'changes', task })}>
            {said.changes.heading} <LineCounts of={[changes]} />
          </a>
        )}
        {working && action(said.task.interrupt, () => devam.call('run.interrupt', { task }))}
        {stalled &&
          action(words.page.continue, () =>
            once(`after turn ${run?.turnCount ?? 0}`, (id) => devam.call('run.continue', { id, task })),
          )}
        {status === 'open'
          ? action(said.task.done, finish)
          : action(said.task.reopen, () => setStatus('open'))}
      </div>
      {problem}
      {warnings.map((warning) => (
        <p key={warning} class="tone-warning" role="status">
          {warning}
        </p>
      ))}
    </>
  );
}
