import { useEffect, useRef, useState } from 'preact/hooks';
import type { TaskRecord } from '../../src/contract/task-record';
import { Button } from './button';
import './composer.css';
import { runName } from './format';
import { Queue } from './queue';
import { requestId } from './request-id';
import { useSurface } from './surface';
import { useDraft } from './use-draft';
import { useRequest } from './use-request';

/** The id belongs to these words for this run, so that sending them again, even after a reload, sends them once. */
interface Draft {
  id: string;
  text: string;
  /** Absent for the task's current run. */
  run?: number;
}

/** A box for long messages to one run, under the messages that wait. Never routed. Key it by the task's number. */
export function Composer({ task }: { task: TaskRecord }) {
  const { devam, words } = useSurface();
  const { request, busy, problem } = useRequest();
  const [draft, setDraft] = useDraft<Draft>(`message:${task.number}`);
  const [sent, setSent] = useState<{ id: string; warnings: string[] }>();
  const [recipient, setRecipient] = useState(draft?.run);
  const box = useRef<HTMLTextAreaElement>(null);
  const said = words.composer;

  const { runs } = task;
  const run = runs.find(({ number }) => number === (recipient ?? task.currentRun));
  const working = run?.standing === 'working' || run?.standing === 'waiting';
  const edit = (change: Partial<Draft>) =>
    setDraft({ text: '', run: recipient, ...draft, ...change, id: requestId() });

  // The record has the message long before an agent that must start has it, and also when the answer was lost.
  const taken = draft !== undefined && (draft.id === sent?.id || holds(task, draft.id));
  useEffect(() => {
    if (taken) setDraft(undefined);
  }, [taken]);

  const ready = !busy && !taken && draft !== undefined && draft.text.trim() !== '';
  const send = (interrupt: boolean) => {
    if (!ready) return;
    const { id, text } = draft;
    box.current?.focus();
    request(async () => {
      const { warnings } = await devam.call('run.continue', {
        id,
        task: task.number,
        run: run?.number,
        text,
        interrupt,
      });
      setSent({ id, warnings });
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
        value={taken ? '' : (draft?.text ?? '')}
        onInput={({ currentTarget }) => edit({ text: currentTarget.value })}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
          event.preventDefault();
          send(false);
        }}
      />
      {problem}
      {sent?.warnings.map((warning) => (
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
              edit({ run: Number(currentTarget.value) });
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
        {working && (
          <Button disabled={!ready} onClick={() => send(true)}>
            {said.interrupt}
          </Button>
        )}
        <Button
          look="primary"
          icon={busy ? 'loading' : undefined}
          disabled={!ready}
          onClick={() => send(false)}
        >
          {working ? said.queue : said.send}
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
