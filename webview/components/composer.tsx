import { useRef, useState } from 'preact/hooks';
import type { TaskRecord } from '../../src/contract/task-record';
import { Button } from './controls';
import { useMessageBox } from './drafts';
import { runName } from './format';
import { Queue } from './queue';
import { useSurface } from './surface';
import './composer.css';

/** A box for long messages to one run, under the messages that wait. Never routed. Key it by the task's number. */
export function Composer({ task }: { task: TaskRecord }) {
  const { devam, words } = useSurface();
  // The record has the message long before an agent that must start has it, and also when the answer was lost.
  const message = useMessageBox<number>(`message:${task.number}`, (id) => holds(task, id));
  const [warnings, setWarnings] = useState<string[]>([]);
  const [recipient, setRecipient] = useState(message.to);
  const box = useRef<HTMLTextAreaElement>(null);
  const said = words.composer;

  const { runs } = task;
  const { ready, busy } = message;
  const run = runs.find(({ number }) => number === (recipient ?? task.currentRun));
  const working = run?.standing === 'working' || run?.standing === 'waiting';
  const asked = task.approvals.some(
    (approval) =>
      approval.run === run?.number && approval.state === 'pending' && approval.ask.kind === 'questions',
  );

  const send = (how: { interrupt?: true; takeBack?: true } = {}) => {
    box.current?.focus();
    message.send(async ({ id, text }) => {
      const sent = await devam.call('run.continue', {
        id,
        task: task.number,
        run: run?.number,
        text,
        ...how,
      });
      setWarnings(sent.warnings);
      return true;
    });
  };

  return (
    <div class="composer stack">
      <Queue task={task} />
      <textarea
        class="field"
        ref={box}
        aria-label={said.label(run?.agentName)}
        placeholder={said.label(run?.agentName)}
        value={message.text}
        onInput={({ currentTarget }) => message.type(currentTarget.value, recipient)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
          event.preventDefault();
          send();
        }}
      />
      {message.problem}
      {message.unconfirmed && <p class="tone-warning">{words.unconfirmed}</p>}
      {warnings.map((warning) => (
        <p key={warning} class="tone-warning" role="status">
          {warning}
        </p>
      ))}
      <div class="row">
        {runs.length > 1 && (
          <select
            class="field"
            aria-label={said.recipient}
            value={run?.number}
            onChange={({ currentTarget }) => {
              setRecipient(Number(currentTarget.value));
              message.retarget(Number(currentTarget.value));
            }}
          >
            {runs.map((each) => (
              <option key={each.number} value={each.number}>
                {runName(words, each, runs)}
              </option>
            ))}
          </select>
        )}
        <span class="grow muted one-line">
          <span class="shortcut">{said.shortcut(navigator.userAgent.includes('Mac'))}</span>
        </span>
        {message.code === 'replaced' && (
          <Button disabled={!ready} onClick={() => send({ takeBack: true })}>
            {said.takeBack}
          </Button>
        )}
        {working && (
          <Button disabled={!ready} onClick={() => send({ interrupt: true })}>
            {said.interrupt}
          </Button>
        )}
        <Button look="primary" icon={busy ? 'loading' : undefined} disabled={!ready} onClick={() => send()}>
          {asked ? said.answer : working ? said.queue : said.send}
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
