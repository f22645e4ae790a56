import { useRef, useState } from 'preact/hooks';
import type { Intent } from '../../../src/contract/intent';
import type { Result } from '../../../src/contract/result';
import type { Overview } from '../../../src/contract/summaries';
import type { TaskRecord } from '../../../src/contract/task-record';
import { dotted } from '../../../src/model/text';
import { Button, isTouch } from '../controls';
import { useMessageBox } from '../drafts';
import { runName } from '../format';
import { t } from '../i18n';
import { useSurface } from '../surface';
import { useDebounced, useQuery } from '../use-query';
import './composer.css';
import { deliver, type Delivery } from './deliver';
import { MessageInput } from './message-input';
import { Reply } from './reply';

interface Props {
  /** The task on the screen, which stands in for the person's focus. Key the composer by its number. */
  task: TaskRecord | undefined;
  /** The run whose conversation is on the screen. Words go to it as written, unless they begin with a task's number. */
  inConversation?: number;
  /** For a screen that shows no task. */
  overview?: Overview;
  reply: Result | undefined;
  onReply: (result: Result | undefined) => void;
}

/** Where words were meant to go when the person began to write them: by their focus, or to a run that they chose. */
interface Target {
  focus?: { task: number; at: number } | null;
  run?: number;
}

interface SendOptions {
  /** The reading that the person chose, when Devam asked. */
  intent?: Intent;
  /** To the task's agent as written, whatever the words seem to ask. */
  verbatim?: boolean;
  now?: true;
  interrupt?: true;
}

/** The message box of both pages. Devam routes what is said in it, and asks when that could mean several things. */
export function Composer({ task, inConversation, overview, reply, onReply }: Props) {
  const { devam, go, act } = useSurface();
  // The record has the message long before an agent that must start has it, and also when the answer was lost.
  const box = useMessageBox<Target>(
    `${act ? 'message' : 'say'}:${task?.number ?? 'home'}`,
    (id) => task !== undefined && holds(task, id),
  );
  const [chosenRun, setChosenRun] = useState(box.to?.run);
  // A question belongs to the words in this box, and goes when they change. Any other reply outlives the box.
  const [question, setQuestion] = useState<Result>();
  const element = useRef<HTMLDivElement>(null);

  const latest = overview?.focus;
  const target: Target | undefined = task
    ? { run: chosenRun }
    : overview && { focus: latest ? { task: latest.task.number, at: latest.at } : null };
  const focus = task ? { task: task.number } : (box.to ?? target)?.focus;
  const subject = task ?? overview?.live.find(({ number }) => number === focus?.task);
  const run = subject?.runs.find(
    ({ number }) => number === (inConversation ?? chosenRun ?? subject.currentRun),
  );
  const asked = task?.approvals.find((each) => each.run === run?.number && each.state === 'pending')?.ask
    .kind;
  const isAnswer = asked === 'questions' || asked === 'plan';
  const isForRun = inConversation ? !/^\s*#\d/.test(box.text) : run?.number !== task?.currentRun;
  const isVerbatim = task !== undefined && (isAnswer || isForRun || box.attachments.length > 0);

  const reading = useReading(isVerbatim ? '' : box.text.trim(), focus);

  const show = (result: Result) => {
    onReply(result);
    if (result.action === 'diff') go({ view: 'changes', task: result.task });
    if (result.action === 'findings' && result.task !== task?.number) go({ view: 'task', task: result.task });
    if (result.action === 'undo' && result.text)
      box.type([result.text, box.text].filter(Boolean).join('\n'), target);
  };

  const sender =
    ({ intent, verbatim = isVerbatim, now, interrupt }: SendOptions): Parameters<typeof box.send>[0] =>
    async ({ to, ...words }) => {
      onReply(undefined);
      const direct = task && verbatim ? { task: task.number, run: run?.number, interrupt } : undefined;
      const result = await deliver(devam, {
        ...words,
        now,
        intent,
        verbatim: direct,
        project: task?.project.id,
        focus: task ? focus : to?.focus,
      });
      setQuestion(result.action === 'ask' ? result : undefined);
      if (result.action === 'ask') return false;
      // What was typed meanwhile follows these words, wherever they went.
      if (!task && 'warnings' in result && result.task !== to?.focus?.task)
        box.retarget({ focus: { task: result.task, at: Date.now() } });
      // Words that went as written are on the screen already.
      if (!direct || ('warnings' in result && result.warnings.length > 0)) show(result);
      return true;
    };
  const send = (options: SendOptions = {}) => {
    if (!isTouch) element.current?.querySelector('textarea')?.focus();
    box.send(sender(options));
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const isNewLine = event.shiftKey || (isTouch && !event.ctrlKey && !event.metaKey);
    if (event.isComposing) return;
    if (event.key === 'Enter' && !isNewLine) send();
    else if (event.key === 'ArrowUp' && box.text === '') goUp();
    else return;
    event.preventDefault();
  };
  /** To the approval that waits, or else to the last message, as in a terminal. */
  const goUp = () => {
    const approval = document.querySelector<HTMLElement>('.approvals [role=group]');
    const turns = task?.runs.find(({ number }) => number === run?.number)?.turns;
    if (approval) approval.focus();
    else
      box.type(turns?.flatMap(({ messages }) => messages).findLast(({ text }) => text)?.text ?? '', target);
  };

  const isWorking = run?.standing === 'working' || run?.standing === 'waiting';
  const editorLabel = run ? t`Message to ${run.agentName}` : t`Add to the goal, and start`;
  const editorVerb =
    asked === 'questions'
      ? t`Answer with this`
      : asked === 'plan'
        ? t`Send the plan back`
        : isWorking
          ? t`Queue`
          : t`Send`;
  const shown = question ?? reply;

  return (
    <div class="composer stack" ref={element}>
      <div aria-live="polite">
        {shown && (
          <Reply
            result={shown}
            here={task?.number}
            onChoose={(intent) => box.resend(sender({ intent }))}
            onOffer={show}
            onDismiss={() => (question ? setQuestion(undefined) : onReply(undefined))}
          />
        )}
      </div>
      {(box.ready || chosenRun !== undefined) && (
        <div class="row">
          <p class="grow muted preview">
            {isVerbatim ? (isAnswer ? editorVerb : editorLabel) : !question && (reading?.text ?? '…')}
          </p>
          {task && task.runs.length > 1 && !inConversation && reading?.isMessage !== false && (
            <RunPicker
              task={task}
              chosen={chosenRun}
              onChoose={(number) => {
                setChosenRun(number);
                box.retarget({ run: number });
              }}
            />
          )}
          {task && run && reading?.isMessage === false && (
            <Button onClick={() => send({ verbatim: true })}>{t`Send to ${run.agentName} as written`}</Button>
          )}
          {run?.standing === 'working' && !run.conversation && (
            <Button
              disabled={!box.ready}
              onClick={() => send({ now: true, verbatim: true })}
            >{t`Send now`}</Button>
          )}
          {task && isWorking && (
            <Button
              disabled={!box.ready}
              onClick={() => send({ interrupt: true, verbatim: true })}
            >{t`Interrupt and send`}</Button>
          )}
        </div>
      )}
      <MessageInput
        box={box}
        label={act ? editorLabel : t`Say something`}
        placeholder={dotted(
          act ? editorLabel : t`Say something`,
          !act && focus?.task !== undefined && `#${focus.task}`,
          asked && !isTouch && t`↑ goes to the request`,
        )}
        scope={focus ? { task: focus.task, run: run?.number } : undefined}
        onInput={(text) => {
          box.type(text, target);
          setQuestion(undefined);
        }}
        onKeyDown={onKeyDown}
      >
        <Button
          look="primary"
          icon={box.busy ? 'loading' : undefined}
          disabled={!box.ready}
          onClick={() => send()}
        >
          {act ? editorVerb : t`Send`}
        </Button>
      </MessageInput>
    </div>
  );
}

/** What sending `text` would do, and whether that is only to pass it to the task in focus. */
function useReading(text: string, focus: Delivery['focus']) {
  const words = useDebounced(text);
  const { value } = useQuery(
    async (devam) => (words ? devam.call('words.read', { text: words, focus }) : undefined),
    'nothing',
    [words, focus?.task],
  );
  if (!value) return undefined;
  const {
    question,
    choices: [best],
  } = value;
  const { intent } = best ?? {};
  return {
    text: question ?? dotted(best?.label, best?.project),
    isMessage: !question && intent?.action === 'continue' && intent.task === focus?.task && !intent.next,
  };
}

interface PickerProps {
  task: TaskRecord;
  chosen: number | undefined;
  onChoose: (run: number | undefined) => void;
}

/** No run is chosen while the words are for the task's current one, whichever that becomes. */
function RunPicker({ task: { runs, currentRun }, chosen, onChoose }: PickerProps) {
  return (
    <select
      class="field"
      aria-label={t`Send to`}
      value={chosen ?? currentRun}
      onChange={({ currentTarget: { value } }) =>
        onChoose(Number(value) === currentRun ? undefined : Number(value))
      }
    >
      {runs.map((run) => (
        <option key={run.number} value={run.number}>
          {runName(run, runs)}
        </option>
      ))}
    </select>
  );
}

function holds({ runs }: TaskRecord, message: string): boolean {
  return runs.some((run) =>
    [run, ...run.turns].some(({ messages }) => messages.some(({ id }) => id === message)),
  );
}
