import type { ComponentChildren } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { MemoryLine, MemoryOffer, WorkState } from '../../../src/contract/operations/memory';
import type { TaskRecord } from '../../../src/contract/task-record';
import { counted } from '../../../src/i18n/phrase';
import { dotted, oneLine } from '../../../src/model/text';
import { PlanToTasks } from '../backlog';
import { Button, Disclosure } from '../controls';
import { useMessageBox, useRequestId } from '../drafts';
import { SearchMatch } from '../excerpt';
import { t } from '../i18n';
import { QueryStatus } from '../query-status';
import { linkTo } from '../route';
import { useSurface } from '../surface';
import { useQuery } from '../use-query';
import { useRequest } from '../use-request';
import { LineRow, type LineActions } from './line-row';
import './memory.css';

/** How many lines that are not messages a folded list shows. */
const previewLines = 5;

interface Props {
  task: TaskRecord;
  onOpenTurn: LineActions['onOpenTurn'];
}

/** What the task knows, and so what its agents are told. Key it by the task's number. */
export function TaskMemory({ task, onOpenTurn }: Props) {
  const { devam } = useSurface();
  const { request, problem } = useRequest();
  const [forgotten, setForgotten] = useState<MemoryLine>();
  const [isWhole, setWhole] = useState(false);
  const folded = useContext(SearchMatch) === undefined && !isWhole;
  const {
    value: memory,
    failure,
    refresh,
  } = useQuery((devam) => devam.call('memory.read', { task: task.number, folded }), task.number, [folded]);
  if (!memory) return failure === undefined ? null : <p class="problem">{failure}</p>;

  const actions: LineActions = {
    onOpenTurn,
    onAmend: async (line, change) => {
      await devam.call('memory.amend', { line: line.id, ...change });
      setForgotten(change.forgotten ? line : undefined);
      await refresh();
    },
  };
  const own = memory.lines.filter(({ scope }) => scope === 'task');
  const ofKind = (...kinds: MemoryLine['kind'][]) => own.filter(({ kind }) => kinds.includes(kind));
  const [goal, plan, reports] = [ofKind('goal'), ofKind('plan', 'steps'), ofKind('check', 'summary')];
  const settled = own.filter((line) => ![...goal, ...plan, ...reports].includes(line));
  const forProject = memory.lines.filter(({ scope }) => scope === 'project');
  const state = memory.state ? stateLines(memory.state) : [];
  const unread = memory.total - memory.lines.length;
  const part = (heading: string, lines: MemoryLine[]) =>
    lines.length > 0 && (
      <Part heading={heading}>
        <Lines lines={lines} actions={actions} />
      </Part>
    );

  return (
    <section class="memory stack" aria-label={t`What the task knows`}>
      {part(t`Goal`, goal)}
      {memory.state?.next && (
        <Part heading={t`Next step`}>
          <p class="as-typed">{memory.state.next}</p>
        </Part>
      )}
      {settled.length + unread > 0 && (
        <Part heading={t`Settled`}>
          <Lines
            lines={settled}
            unread={unread}
            highlights={memory.highlights}
            actions={actions}
            onFold={(isFolded) => setWhole(!isFolded)}
          />
        </Part>
      )}
      {part(t`Plan`, plan)}
      {ofKind('plan')
        .slice(-1)
        .map(({ id }) => (
          <PlanToTasks key={id} task={task.number} />
        ))}
      {state.length + reports.length > 0 && (
        <Part heading={t`Where it stands`}>
          {state.map((line) => (
            <p key={line} class="as-typed">
              {line}
            </p>
          ))}
          {/* The project's own check has a section to itself. */}
          <Lines lines={reports.filter(({ kind }) => kind !== 'check' || !task.check)} actions={actions} />
        </Part>
      )}
      {part(t`For every task of ${task.project.name}`, forProject)}
      {task.related?.length ? (
        <Part heading={t`Related tasks that the agent was told of`}>
          {task.related.map(({ number, title }) => (
            <p key={number}>
              <a href={linkTo({ view: 'task', task: number })}>
                #{number} {title}
              </a>
            </p>
          ))}
        </Part>
      ) : null}
      {memory.offers.map((offer) => (
        <Offer key={offer.text} task={task} offer={offer} />
      ))}
      {forgotten && (
        <div class="card row forgotten" role="status">
          <span class="grow one-line">{t`Forgotten: ${oneLine(forgotten.text)}`}</span>
          <Button
            onClick={() => request(() => actions.onAmend(forgotten, { forgotten: false }))}
          >{t`Undo`}</Button>
          <Button look="quiet" icon="close" label={t`Close`} onClick={() => setForgotten(undefined)} />
        </div>
      )}
      {problem}
      <Remember task={task} />
      <Disclosure summary={t`What will the agent be told?`}>
        <Brief task={task.number} />
      </Disclosure>
    </section>
  );
}

function Part({ heading, children }: { heading: string; children: ComponentChildren }) {
  return (
    <div class="memory-part" role="group" aria-label={heading}>
      <h2 class="caption">{heading}</h2>
      {children}
    </div>
  );
}

interface LinesProps {
  lines: MemoryLine[];
  /** The ids of the messages that say the most. */
  highlights?: string[];
  /** How many more lines there are, which are read once the list is unfolded. */
  unread?: number;
  onFold?: (isFolded: boolean) => void;
  actions: LineActions;
}

/** Folded, it shows the pinned lines, the highlighted messages and the latest of the other kinds, in their order. */
function Lines({ lines, highlights = [], unread = 0, onFold, actions }: LinesProps) {
  const [unfolded, setUnfolded] = useState(false);
  const match = useContext(SearchMatch);
  const latest = lines.filter(({ kind }) => kind !== 'said').slice(-previewLines);
  const folded = lines.filter(
    (line) =>
      line.pinned ||
      highlights.includes(line.id) ||
      latest.includes(line) ||
      (match && line.text.includes(match)),
  );
  const total = lines.length + unread;
  const toggle = () => {
    setUnfolded(!unfolded);
    onFold?.(unfolded);
  };
  if (total === 0) return null;
  return (
    <>
      <ul class="plain-list">
        {(unfolded ? lines : folded).map((line) => (
          <LineRow key={line.id} line={line} {...actions} />
        ))}
      </ul>
      {folded.length < total && (
        <button type="button" class="link" aria-expanded={unfolded} onClick={toggle}>
          {unfolded ? t`Show less` : t`Show all ${total}`}
        </button>
      )}
    </>
  );
}

function stateLines({ fileCount, findings, failure }: WorkState): string[] {
  const counts = dotted(
    fileCount > 0 && t`${counted(fileCount, 'file')} changed`,
    findings.length > 0 && t`findings are open`,
  );
  return [counts, failure ?? ''].filter(Boolean);
}

function Offer({ task, offer }: { task: TaskRecord; offer: MemoryOffer }) {
  const { devam } = useSurface();
  const { request, busy, problem } = useRequest();
  const withId = useRequestId(`offer:${task.number}`);
  const answer = (accept: boolean) => () =>
    request(() =>
      withId(`${String(accept)} ${offer.text}`, (id) =>
        devam.call('memory.offer', { id, task: task.number, offer, accept }),
      ),
    );
  const question = t`Keep this for every task of ${task.project.name}?`;
  return (
    <div class="card stack" role="group" aria-label={question}>
      <strong>{question}</strong>
      <p class="as-typed">{offer.text}</p>
      <div class="row">
        <Button look="primary" disabled={busy} onClick={answer(true)}>{t`Keep for the project`}</Button>
        <Button disabled={busy} onClick={answer(false)}>{t`No`}</Button>
        <span class="muted">
          {offer.line
            ? t`An agent suggests it.`
            : t`You said it in ${offer.tasks.map((number) => `#${number}`).join(', ')}.`}
        </span>
      </div>
      {problem}
    </div>
  );
}

function Remember({ task }: { task: TaskRecord }) {
  const { devam } = useSurface();
  const box = useMessageBox(`remember:${task.number}`);
  const keep = (forProject: boolean) =>
    box.send(async ({ id, text }) => {
      await devam.call('memory.remember', { id, task: task.number, text, forProject });
      return true;
    });
  return (
    <div class="stack">
      <input
        class="field"
        aria-label={t`Something to remember`}
        placeholder={t`Something to remember`}
        value={box.text}
        onInput={({ currentTarget }) => box.type(currentTarget.value)}
        onKeyDown={({ key, isComposing }) => {
          if (key === 'Enter' && !isComposing) keep(false);
        }}
      />
      {box.ready && (
        <div class="row">
          <Button look="primary" onClick={() => keep(false)}>{t`Keep for this task`}</Button>
          <Button onClick={() => keep(true)}>{t`Keep for the project`}</Button>
        </div>
      )}
      {box.problem}
    </div>
  );
}

function Brief({ task }: { task: number }) {
  const brief = useQuery((devam) => devam.call('task.brief', { task }), task);
  return brief.value === undefined ? <QueryStatus of={brief} /> : <pre class="verbatim">{brief.value}</pre>;
}
