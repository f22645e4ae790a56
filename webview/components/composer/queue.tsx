import type { Choice } from '../../../src/contract/intent';
import { labels } from '../../../src/contract/labels';
import type { Result } from '../../../src/contract/result';
import type { MessageRecord, RunRecord, TaskRecord } from '../../../src/contract/task-record';
import { recorded } from '../../../src/i18n/phrase';
import { dotted } from '../../../src/model/text';
import { Button, RequestButton } from '../controls';
import { useDraft, useRequestId } from '../drafts';
import { Excerpt } from '../excerpt';
import { headline } from '../format';
import { t } from '../i18n';
import { useSurface } from '../surface';
import { useQuery } from '../use-query';
import { useRequest } from '../use-request';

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
        <ol class="plain-list boxed-list queue" aria-label={t`Messages that wait`}>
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

interface Edit {
  text: string;
  wasQueued: boolean;
  /** The message that followed it in the queue. */
  before?: string;
}

function Row({ task: { number: task, runs }, run, message, request, busy }: RowProps) {
  const { devam } = useSurface();
  const [edit, setEdit] = useDraft<Edit>(`editing:${message.id}`);
  const once = useRequestId(`send:${message.id}`);
  const which = { task, message: message.id };
  const held = message.state === 'held';
  const queued = run.messages.filter(({ state }) => state === 'queued');
  const [ahead, behind] = [-1, 1].map((step) => (held ? undefined : queued[queued.indexOf(message) + step]));

  const action = (label: string, act: () => Promise<unknown>, nextEdit?: Edit) => (
    <Button disabled={busy} onClick={() => request(() => act().then(() => setEdit(nextEdit)))}>
      {label}
    </Button>
  );
  const send = (now: boolean, before?: string) =>
    once('send', async (id) => {
      const sent = await devam.call('message.send', {
        id,
        ...which,
        text: edit?.text,
        now: now || undefined,
      });
      if (sent.message?.state === 'queued' && queued.some((each) => each.id === before))
        await devam.call('message.move', { task, message: sent.message.id, before });
    });
  // Editing holds a queued message, or it could leave while it is being changed. Saving puts it back in its place.
  const hold = (text: string) => devam.call('message.edit', { ...which, text });
  const save = ({ text, wasQueued, before }: Edit) => (wasQueued ? send(false, before) : hold(text));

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
        {!edit ? (
          <Excerpt text={message.text || headline(message, run)} />
        ) : (
          <textarea
            class="field"
            aria-label={t`Text of the message`}
            value={edit.text}
            onInput={({ currentTarget }) => setEdit({ ...edit, text: currentTarget.value })}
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
        {(held || (run.standing === 'working' && !run.conversation)) &&
          action(t`Send now`, () => send(!held || edit?.wasQueued === true))}
        {edit
          ? action(t`Save`, () => save(edit))
          : message.text !== '' &&
            action(t`Edit`, () => hold(message.text), {
              text: message.text,
              wasQueued: !held,
              before: behind?.id,
            })}
        {action(held ? t`Drop` : t`Cancel`, () => devam.call('message.cancel', which))}
      </div>
    </li>
  );
}

/** Buttons for what Devam offers to do next, such as Undo. */
export function Offers({ offers, onResult }: { offers: Choice[]; onResult?: (result: Result) => void }) {
  const { devam } = useSurface();
  const withId = useRequestId('offer');
  return (
    <div class="row">
      {offers.map(({ intent, label }) => (
        <RequestButton
          key={label}
          onClick={() =>
            withId(JSON.stringify(intent), (id) => devam.call('words.act', { id, intent }).then(onResult))
          }
        >
          {label}
        </RequestButton>
      ))}
    </div>
  );
}
