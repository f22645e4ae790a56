import { useRef, useState } from 'preact/hooks';
import type { TaskRecord } from '../../src/contract/task-record';
import './composer.css';
import { Button } from './controls';
import { useMessageBox } from './drafts';
import { runName } from './format';
import { t } from './i18n';
import { MessageInput } from './message-input';
import { Queue } from './queue';
import { useSurface } from './surface';

/** A box for long messages to one run, under the messages that wait. Never routed. Key it by the task's number. */
export function Composer({ task }: { task: TaskRecord }) {
  const { devam } = useSurface();
  // The record has the message long before an agent that must start has it, and also when the answer was lost.
  const message = useMessageBox<number>(`message:${task.number}`, (id) => holds(task, id));
  const [warnings, setWarnings] = useState<string[]>([]);
  const [recipient, setRecipient] = useState(message.to);
  const box = useRef<HTMLDivElement>(null);

  const { runs } = task;
  const { ready, busy } = message;
  const run = runs.find(({ number }) => number === (recipient ?? task.currentRun));
  const working = run?.standing === 'working' || run?.standing === 'waiting';
  const asked = task.approvals.find(
    (approval) => approval.run === run?.number && approval.state === 'pending',
  )?.ask.kind;

  const label = run ? t`Message to ${run.agentName}` : t`Add to the goal, and start`;

  const send = (how: { interrupt?: true; now?: true; takeBack?: true } = {}) => {
    box.current?.querySelector<HTMLElement>('.message-line textarea')?.focus();
    message.send(async ({ id, text, attachments }) => {
      const sent = await devam.call('run.continue', {
        id,
        task: task.number,
        run: run?.number,
        text,
        attachments,
        ...how,
      });
      setWarnings(sent.warnings);
      return true;
    });
  };

  return (
    <div class="composer stack" ref={box}>
      <Queue task={task} />
      <MessageInput
        box={message}
        label={label}
        scope={{ task: task.number, run: run?.number }}
        onInput={(text) => message.type(text, recipient)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
          event.preventDefault();
          send();
        }}
      />
      {warnings.map((warning) => (
        <p key={warning} class="tone-warning" role="status">
          {warning}
        </p>
      ))}
      <div class="row">
        {runs.length > 1 && (
          <select
            class="field"
            aria-label={t`Send to`}
            value={run?.number}
            onChange={({ currentTarget }) => {
              setRecipient(Number(currentTarget.value));
              message.retarget(Number(currentTarget.value));
            }}
          >
            {runs.map((each) => (
              <option key={each.number} value={each.number}>
                {runName(each, runs)}
              </option>
            ))}
          </select>
        )}
        <span class="grow muted one-line">
          <span class="shortcut">{t`${navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl+'}Enter sends`}</span>
        </span>
        {message.code === 'replaced' && (
          <Button disabled={!ready} onClick={() => send({ takeBack: true })}>
            {t`Go back and send`}
          </Button>
        )}
        {run?.standing === 'working' && (
          <Button disabled={!ready} onClick={() => send({ now: true })}>{t`Send now`}</Button>
        )}
        {working && (
          <Button disabled={!ready} onClick={() => send({ interrupt: true })}>
            {t`Interrupt and send`}
          </Button>
        )}
        <Button look="primary" icon={busy ? 'loading' : undefined} disabled={!ready} onClick={() => send()}>
          {asked === 'questions'
            ? t`Answer with this`
            : asked === 'plan'
              ? t`Send the plan back`
              : working
                ? t`Queue`
                : t`Send`}
        </Button>
      </div>
    </div>
  );
}

function holds({ runs }: TaskRecord, message: string): boolean {
  return runs.some((run) =>
    [run, ...run.turns].some(({ messages }) => messages.some(({ id }) => id === message)),
  );
}
