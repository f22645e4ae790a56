import { useState } from 'preact/hooks';
import type { Intent } from '../../src/contract/intent';
import type { Recall, Result } from '../../src/contract/result';
import type { Overview } from '../../src/contract/summaries';
import { dotted } from '../../src/model/text';
import { Button } from '../components/controls';
import { useMessageBox } from '../components/drafts';
import { t } from '../components/i18n';
import { useSurface } from '../components/surface';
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
  title: string;
  at: number;
}

/** The one box. Devam routes what is said in it, and asks when that could mean several things. */
export function SayBox({ task, overview, reply, onReply }: Props) {
  const { devam } = useSurface();
  const box = useMessageBox<{ focus: Focus | null }>(`say:${task ?? 'home'}`);
  const { focus } = overview ?? {};
  const target =
    task === undefined && overview
      ? { focus: focus ? { task: focus.task.number, title: focus.task.title, at: focus.at } : null }
      : undefined;
  const focused = task ?? focus?.task.number;
  const bound = box.to?.focus;
  // A question belongs to the words in this box, and goes when they change. Any other reply outlives the box.
  const [question, setQuestion] = useState<Result>();

  /** A new task that is asked for on a task's page belongs in that task's project. */
  const directory = async () => {
    if (task === undefined) return undefined;
    const { project } = await devam.call('task.summary', { task });
    return overview?.projects.find(({ id }) => id === project.id)?.root;
  };
  const deliverAs =
    (intent?: Intent): Parameters<typeof box.send>[0] =>
    async ({ id, text, to }) => {
      onReply(undefined);
      const where = { id, directory: await directory() };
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
        box.retarget({ focus: { task: result.task, title: '', at: Date.now() } });
      onReply(result);
      return true;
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
            onDismiss={() => (question ? setQuestion(undefined) : onReply(undefined))}
          />
        )}
        {box.problem}
        {box.unconfirmed && (
          <p class="tone-warning">{t`This may not have arrived. Send it again: Devam takes it only once.`}</p>
        )}
        {bound && box.text && !question && (
          <p class="muted one-line bound">{t`Written for ${`#${bound.task} ${bound.title}`.trim()}`}</p>
        )}
      </div>
      <div class="say-line">
        <textarea
          class="field"
          rows={1}
          aria-label={t`Say something`}
          placeholder={dotted(t`Say something`, focused !== undefined && `#${focused}`)}
          value={box.text}
          onKeyDown={onKeyDown}
          onInput={({ currentTarget }) => {
            box.type(currentTarget.value, target);
            setQuestion(undefined);
          }}
        />
        <Button look="primary" icon={box.busy ? 'loading' : undefined} disabled={!box.ready} onClick={send}>
          {t`Send`}
        </Button>
      </div>
    </footer>
  );
}

interface ReplyProps {
  result: Result;
  /** The task on the screen, which needs no link. */
  here: number | undefined;
  onChoose: (intent: Intent) => void;
  onDismiss: () => void;
}

/** What came of some words: which task and run took them, an answer from the record, or a question. */
function Reply({ result, here, onChoose, onDismiss }: ReplyProps) {
  const task = result.action === 'ask' || result.action === 'recall' ? undefined : result.task;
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
      {result.action === 'recall' && <Recalled recall={result.recall} onLeave={onDismiss} />}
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
