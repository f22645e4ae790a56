import type { TaskRecord } from '../../src/contract/task-record';
import { oneLine } from '../../src/model/text';
import { Button } from './button';
import { useSurface } from './surface';
import { useRequest } from './use-request';

/** The messages that wait for any run of the task, in the order that they will go. */
export function Queue({ task }: { task: TaskRecord }) {
  const { devam, words } = useSurface();
  const { request, problem } = useRequest();
  const queued = task.runs.flatMap(({ agentName, messages }) =>
    messages.filter(({ state }) => state === 'queued').map((message) => ({ ...message, agentName })),
  );
  const cancel = (message: string) =>
    request(() => devam.call('message.cancel', { task: task.number, message }));

  return (
    <>
      {queued.length > 0 && (
        <ol class="plain-list queue" aria-label={words.composer.queued}>
          {queued.map(({ id, text, route, agentName }) => (
            <li key={id}>
              <span class="chip">{words.message.state.queued}</span>
              <span class="grow one-line">{oneLine(text, 300) || (route ?? words.message.wordless)}</span>
              {task.runs.length > 1 && <span class="muted">{agentName}</span>}
              <Button look="quiet" icon="close" onClick={() => cancel(id)}>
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
