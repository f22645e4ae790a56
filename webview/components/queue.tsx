import { labels } from '../../src/contract/labels';
import type { MessageRecord, RunRecord, TaskRecord } from '../../src/contract/task-record';
import { recorded } from '../../src/i18n/phrase';
import { dotted } from '../../src/model/text';
import { Button } from './controls';
import { useDraft, useRequestId } from './drafts';
import { Excerpt } from './excerpt';
import { headline } from './format';
import { t } from './i18n';
import './queue.css';
import { useSurface } from './surface';
import { useRequest } from './use-request';

/** The messages that have not gone yet. Queued ones go by themselves, in this order; held ones wait for the person. */
export function Queue({ task }: { task: TaskRecord }) {
  const { request, busy, problem } = useRequest();
  const rows = task.runs.flatMap((run) =>
    run.messages
      .filter(({ state }) => state === 'queued' || state === 'held')
      .map((message) => <Row key={message.id} {...{ task, run, message, request, busy }} />),
  );
  return (
    <>
      {rows.length > 0 && (
        <ol class="plain-list queue" aria-label={t`Messages that wait`}>
          {rows}
        </ol>
      )}
      {problem}
    </>
  );
}

interface RowProps extends Pick<ReturnType<typeof useRequest>, 'request' | 'busy'> {
  task: TaskRecord;
  run: RunRecord;
  message: MessageRecord;
}

function Row({ task: { number: task, runs }, run, message, request, busy }: RowProps) {
  const { devam } = useSurface();

  const [edited, setEdited] = useDraft<string>(`edit:${message.id}`);
  const once = useRequestId(`send:${message.id}`);
  const which = { task, message: message.id };
  const held = message.state === 'held';

  const action = (label: string, act: () => Promise<unknown>, nextEdited?: string) => (
    <Button disabled={busy} onClick={() => request(() => act().then(() => setEdited(nextEdited)))}>
      {label}
    </Button>
  );
  const send = () => once('send', (id) => devam.call('message.send', { id, ...which, text: edited }));
  // Editing holds a queued message first, or it could leave while it is being changed.
  const save = (text: string) => () => devam.call('message.edit', { ...which, text });

  return (
    <li class="row">
      <div class="grow">
        <div class="muted">
          <span class={held ? 'chip tone-warning' : 'chip'}>{t(labels[message.state])}</span>{' '}
          {dotted(runs.length > 1 && run.agentName, message.because && t(recorded(message.because)))}
        </div>
        {edited === undefined ? (
          <Excerpt text={message.text || headline(message, run)} />
        ) : (
          <textarea
            class="field"
            aria-label={t`Text of the message`}
            value={edited}
            onInput={({ currentTarget }) => setEdited(currentTarget.value)}
          />
        )}
      </div>
      <div class="row">
        {held && action(t`Send now`, send)}
        {edited === undefined
          ? message.text !== '' && action(t`Edit`, save(message.text), message.text)
          : action(t`Save`, save(edited))}
        {action(held ? t`Drop` : t`Cancel`, () => devam.call('message.cancel', which))}
      </div>
    </li>
  );
}
