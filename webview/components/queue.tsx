import type { TaskRecord } from '../../src/contract/task-record';
import { Button } from './button';
import { headline } from './format';
import { useSurface } from './surface';
import { useRequest } from './use-request';

/** The messages that wait for any run of the task, in the order that they will go. */
export function Queue({ task }: { task: TaskRecord }) {
  const { devam, words } = useSurface();
  const { request, problem } = useRequest();
  const queued = task.runs.flatMap((run) =>
    run.messages.filter(({ state }) => state === 'queued').map((message) => ({ message, run })),
  );
  const cancel = (message: string) =>
    request(() => devam.call('message.cancel', { task: task.number, message }));

  return (
    <>
      {queued.length > 0 && (
        <ol class="plain-list queue" aria-label={words.composer.queued}>
          {queued.map(({ message, run }) => (
            <li key={message.id}>
              <span class="chip">{words.message.state.queued}</span>
              <span class="grow one-line">{headline(words, message, run)}</span>
              {task.runs.length > 1 && <span class="muted">{run.agentName}</span>}
              <Button look="quiet" icon="close" onClick={() => cancel(message.id)}>
                {words.composer.cancel}
              </Button>
            </li>
          ))}
        </ol>
      )}
      {problem}
    </>
  );
}
