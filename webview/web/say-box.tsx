import { useState } from 'preact/hooks';
import type { InputOf } from '../../src/contract/devam';
import type { Intent } from '../../src/contract/intent';
import type { Recall, Result } from '../../src/contract/result';
import type { Overview } from '../../src/contract/summaries';
import { dotted } from '../../src/model/text';
import { Button } from '../components/controls';
import { useMessageBox } from '../components/drafts';
import { t } from '../components/i18n';
import { MessageInput } from '../components/message-input';
import { Offers } from '../components/queue';
import { useSurface } from '../components/surface';
import { useDebounced, useQuery } from '../components/use-query';
import { codeOf, failureOf } from '../components/use-request';
import { linkTo } from './route';
import './say-box.css';

interface Props {
  /** The task on the screen, which stands in for the person's focus. Key the box by it. */
  task: number | undefined;
  overview: Overview | undefined;
  reply: Result | undefined;
  onReply: (result: Result | undefined) => void;
}

/** The person's focus, as it was when they began to write. */
interface Focus {
  task: number;
  at: number;
}

/** The one box. Devam routes what is said in it, and asks when that could mean several things. */
export function SayBox({ task, overview, reply, onReply }: Props) {
  const { devam } = useSurface();
  const box = useMessageBox<{ focus: Focus | null }>(`say:${task ?? 'home'}`);
  const { focus } = overview ?? {};
  const target =
    task === undefined && overview
      ? { focus: focus ? { task: focus.task.number, at: focus.at } : null }
      : undefined;
  const bound = box.to?.focus;
  const focused = task ?? bound?.task ?? focus?.task.number;
  const isWorking = overview?.live.some(
    ({ number, runs, currentRun }) =>
      number === focused && runs.some((run) => run.number === currentRun && run.standing === 'working'),
  );
  // A question belongs to the words in this box, and goes when they change. Any other reply outlives the box.
  const [question, setQuestion] = useState<Result>();

  /** A new task that is asked for on a task's page belongs in that task's project. */
  const directory = async () => {
    if (task === undefined) return undefined;
    const { project } = await devam.call('task.summary', { task });
    return overview?.projects.find(({ id }) => id === project.id)?.root;
  };
  const deliverAs =
    (intent?: Intent, now?: true): Parameters<typeof box.send>[0] =>
    async ({ id, text, to, attachments }) => {
      onReply(undefined);
      const where = { id, directory: await directory(), attachments, now };
      const utterance = { ...where, text, focus: task === undefined ? to?.focus : { task } };
      const result = await (
        intent ? devam.call('words.act', { ...where, intent }) : devam.call('words.say', utterance)
      ).catch(async (error: unknown): Promise<Result> => {
        const meant =
          codeOf(error) === 'replaced' &&
          (intent ?? (await devam.call('words.read', utterance)).choices[0]?.intent);
        if (!meant || meant.action !== 'continue') throw error;
        const choice = { intent: { ...meant, takeBack: true }, label: t`Go back and send`, detail: '' };
        return { action: 'ask', summary: failureOf(error), choices: [choice], candidates: [] };
      });
      setQuestion(result.action === 'ask' ? result : undefined);
      if (result.action === 'ask') return false;
      // What was typed meanwhile follows these words, wherever they went.
      if (to && 'warnings' in result && result.task !== to.focus?.task)
        box.retarget({ focus: { task: result.task, at: Date.now() } });
      show(result);
      return true;
    };
  const show = (result: Result) => {
    onReply(result);
    if (result.action === 'undo' && result.text)
      box.type([result.text, box.text].filter(Boolean).join('\n'), target);
  };
  const send = () => box.send(deliverAs());
  const onKeyDown = (event: KeyboardEvent) => {
    const touch = matchMedia('(pointer: coarse)').matches && !event.ctrlKey && !event.metaKey;
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing || touch) return;
    event.preventDefault();
    send();
  };
  const shown = question ?? reply;

  return (
    <footer class="say-box">
      <div aria-live="polite">
        {shown && (
          <Reply
            result={shown}
            here={task}
            onChoose={(intent) => box.resend(deliverAs(intent))}
            onOffer={show}
            onDismiss={() => (question ? setQuestion(undefined) : onReply(undefined))}
          />
        )}
      </div>
      {box.text.trim() && !question && (
        <Preview text={box.text} focus={task === undefined ? bound : { task }} />
      )}
      <MessageInput
        box={box}
        label={t`Say something`}
        placeholder={dotted(t`Say something`, focused !== undefined && `#${focused}`)}
        scope={focused === undefined ? undefined : { task: focused }}
        isRouted
        onKeyDown={onKeyDown}
        onInput={(text) => {
          box.type(text, target);
          setQuestion(undefined);
        }}
      >
        <Button look="primary" icon={box.busy ? 'loading' : undefined} disabled={!box.ready} onClick={send}>
          {t`Send`}
        </Button>
      </MessageInput>
      {isWorking && box.ready && (
        <div class="row steer">
          <span class="grow muted">{t`Send waits for the turn to end.`}</span>
          <Button onClick={() => box.send(deliverAs(undefined, true))}>{t`Send now`}</Button>
        </div>
      )}
    </footer>
  );
}

/** What Send would do with these words. */
function Preview({ text, focus }: Pick<InputOf<'words.read'>, 'text' | 'focus'>) {
  const settled = useDebounced(text);
  const { value } = useQuery((devam) => devam.call('words.read', { text: settled, focus }), 'nothing', [
    settled,
    focus?.task,
  ]);
  const [best] = value?.choices ?? [];
  return (
    <p class="muted one-line preview">{value?.question ?? (dotted(best?.label, best?.project) || '…')}</p>
  );
}

interface ReplyProps {
  result: Result;
  /** The task on the screen, which needs no link. */
  here: number | undefined;
  onChoose: (intent: Intent) => void;
  onOffer: (result: Result) => void;
  onDismiss: () => void;
}

/** What came of some words: which task and run took them, an answer from the record, or a question. */
function Reply({ result, here, onChoose, onOffer, onDismiss }: ReplyProps) {
  const task = result.action === 'ask' || 'recall' in result ? undefined : result.task;
  return (
    <section class="reply stack" aria-label={t`Devam’s reply`} tabIndex={0}>
      <div class="reply-head">
        <p class="grow">
          <span class="reply-summary">{result.summary}</span>{' '}
          {task !== undefined && task !== here && (
            <a href={linkTo({ view: 'task', task })}>{t`Open #${task}`}</a>
          )}
        </p>
        <Button look="quiet" icon="close" label={t`Close`} onClick={onDismiss} />
      </div>
      {'warnings' in result &&
        result.warnings.map((warning) => (
          <p key={warning} class="tone-warning">
            {warning}
          </p>
        ))}
      {result.offers && <Offers offers={result.offers} onResult={onOffer} />}
      {result.action === 'remember' && <p class="as-typed">“{result.line.text}”</p>}
      {'recall' in result && <Recalled recall={result.recall} onLeave={onDismiss} />}
      {result.action === 'ask' &&
        result.choices.map(({ intent, label, detail, project }) => (
          <button key={label} type="button" class="button choice" onClick={() => onChoose(intent)}>
            <span>{label}</span>
            <span class="muted">{dotted(project, detail)}</span>
          </button>
        ))}
    </section>
  );
}

/** Following a link puts the answer away, since it would cover what the link leads to. */
function Recalled({ recall, onLeave }: { recall: Recall; onLeave: () => void }) {
  const sections = recall.sections.filter(({ items }) => items.length > 0);
  return (
    <dl class="recall">
      {sections.map(({ heading, items }) => (
        <div key={heading}>
          <dt class="caption">{heading}</dt>
          {items.map(({ text, task, hasChanges }, at) => (
            <dd key={at}>
              <span class="as-typed">{text}</span>
              {task !== undefined && (
                <span class="row" onClick={onLeave}>
                  <a href={linkTo({ view: 'task', task })}>{t`Open #${task}`}</a>
                  {hasChanges && <a href={linkTo({ view: 'changes', task })}>{t`Changes`}</a>}
                </span>
              )}
            </dd>
          ))}
        </div>
      ))}
    </dl>
  );
}
