import type { Choice } from '../../src/contract/intent';
import { labels } from '../../src/contract/labels';
import type { Result } from '../../src/contract/result';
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
import { useQuery } from './use-query';
import { useRequest } from './use-request';

/** The messages that have not gone yet. Queued ones go by themselves, in this order; held ones wait for the person. Steps that were asked for in words come last. */
export function Queue({ task }: { task: TaskRecord }) {
  const { request, busy, problem } = useRequest();
  const rows = task.runs.flatMap((run) =>
    run.messages
      .filter(({ state }) => state === 'queued' || state === 'held')
      .map((message) => <Row key={message.id} {...{ task, run, message, request, busy }} />),
  );
  const { value: pending = [] } = useQuery((devam) => devam.call('words.pending', {}), task.number);
  const steps = pending
    .filter((step) => step.task === task.number)
    .map(({ id, label, offers }) => (
      <li key={id} class="row">
        <span class="grow as-typed">
          <span class="chip">{t`afterwards`}</span> {label}
        </span>
        <Offers offers={offers} />
      </li>
    ));
  return (
    <>
      {rows.length + steps.length > 0 && (
        <ol class="plain-list queue" aria-label={t`Messages that wait`}>
          {rows}
          {steps}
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
  const send = () =>
    once('send', (id) =>
      devam.call('message.send', { id, ...which, text: edited, now: held ? undefined : true }),
    );
  const queued = run.messages.filter(({ state }) => state === 'queued');
  const ahead = queued[queued.indexOf(message) - 1];
  // Editing holds a queued message first, or it could leave while it is being changed.
  const save = (text: string) => () => devam.call('message.edit', { ...which, text });

  return (
    <li class="row">
      <div class="grow">
        <div class="muted">
          <span class={held ? 'chip tone-warning' : 'chip'}>{t(labels[message.state])}</span>{' '}
          {dotted(
            runs.length > 1 && run.agentName,
            message.because && t(recorded(message.because)),
            message.attachments?.map(({ name }) => name).join(', '),
          )}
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
        {ahead && (
          <Button
            look="quiet"
            icon="arrowUp"
            label={t`Move up`}
            disabled={busy}
            onClick={() => request(() => devam.call('message.move', { ...which, before: ahead.id }))}
          />
        )}
        {(held || run.standing === 'working') && action(t`Send now`, send)}
        {edited === undefined
          ? message.text !== '' && action(t`Edit`, save(message.text), message.text)
          : action(t`Save`, save(edited))}
        {action(held ? t`Drop` : t`Cancel`, () => devam.call('message.cancel', which))}
      </div>
    </li>
  );
}

/** Buttons for what Devam offers to do next, such as Undo. */
export function Offers({ offers, onResult }: { offers: Choice[]; onResult?: (result: Result) => void }) {
  const { devam } = useSurface();
  const { request, busy, problem } = useRequest();
  const withId = useRequestId('offer');
  return (
    <div class="row">
      {offers.map(({ intent, label }) => (
        <Button
          key={label}
          disabled={busy}
          onClick={() =>
            request(() =>
              withId(JSON.stringify(intent), (id) => devam.call('words.act', { id, intent }).then(onResult)),
            )
          }
        >
          {label}
        </Button>
      ))}
      {problem}
    </div>
  );
}
