import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { ConversationItem } from '../../../src/contract/operations/conversation';
import type { RunRecord, TaskRecord } from '../../../src/contract/task-record';
import type { Spot } from '../../../src/editor/task-page/messages';
import { counted } from '../../../src/i18n/phrase';
import { dotted } from '../../../src/model/text';
import { Queue } from '../composer/queue';
import { Button, Disclosure, Icon, isTouch, RequestButton } from '../controls';
import { headline, runFacts, runName } from '../format';
import { t } from '../i18n';
import { Steps } from '../memory/line-row';
import { Needs } from '../needs';
import { QueryStatus } from '../query-status';
import { linkTo } from '../route';
import { RunSettings } from '../run-settings';
import { useSurface } from '../surface';
import { useRequest } from '../use-request';
import './conversation.css';
import { Item } from './items';
import { useConversation } from './use-conversation';
import { useFollow } from './use-follow';

/**
 * The run whose conversation a page shows at `spot`. Unless something else is asked for, one with no terminal opens so.
 * An overview that is being read stays, whichever run comes next.
 */
export function useConversationAt(
  task: TaskRecord | undefined,
  spot: Spot | undefined,
): RunRecord | undefined {
  const overviewAt = useRef<Spot>();
  if (!task || !spot || spot === overviewAt.current) return undefined;
  const { section, run = task.currentRun, turn, find } = spot;
  if (section ? section !== 'conversation' : (turn ?? find) !== undefined) return undefined;
  const shown = task.runs.find(({ number }) => number === run);
  if (shown && !shown.conversation) overviewAt.current = spot;
  return shown?.conversation ? shown : undefined;
}

/** Leads between a task's overview and its conversations. A task whose agents all have terminals has none. */
export function ConversationLinks({ task, shown }: { task: TaskRecord; shown: RunRecord | undefined }) {
  const runs = task.runs.filter(({ conversation }) => conversation);
  if (runs.length === 0) return null;
  const open = task.findings.filter(({ state }) => state === 'open').length;
  const link = (label: string, run?: number) => (
    <a
      key={run}
      href={linkTo({ view: 'task', task: task.number, run, section: run ? 'conversation' : 'overview' })}
      aria-current={run === shown?.number ? 'page' : undefined}
    >
      {label}
    </a>
  );
  return (
    <div class="conversation-links">
      {runs.map((run) => link(task.runs.length > 1 ? runName(run, task.runs) : t`Conversation`, run.number))}
      {link(dotted(t`Overview`, open > 0 && t(counted(open, 'open finding'))))}
    </div>
  );
}

/** A run with no terminal, live. It fills the height that it is given, above the page's composer. Key it by the run. */
export function Conversation({ task, run }: { task: TaskRecord; run: RunRecord }) {
  const { devam } = useSurface();
  const { request, busy, problem } = useRequest();
  const { scroller, isAway, isFollowing, toEnd, holdPlace } = useFollow();
  const conversation = useConversation(task.number, run.number, isFollowing);
  const { items = [], hasEarlier } = conversation.value ?? {};
  const last = items.at(-1);
  const openTurn = last?.entry.type === 'end' ? undefined : last?.turn;
  const plan = items.findLast(({ entry, turn }) => entry.type === 'plan' && turn === openTurn)?.entry;
  const isWorking = run.standing === 'working' || run.standing === 'waiting';

  const interrupt = () => {
    if (isWorking && !busy)
      request(() => devam.call('run.interrupt', { task: task.number, run: run.number }));
  };
  useKeys(
    scroller,
    interrupt,
    task.approvals.filter(({ state }) => state === 'pending' || state === 'answer-sent').length,
  );

  // Whoever sends something wants to see what comes of it.
  const lastSent = items.findLast(({ entry }) => entry.type === 'message')?.id;
  useLayoutEffect(() => {
    if (document.activeElement?.closest('.composer')) toEnd();
  }, [lastSent]);

  return (
    <div class="conversation">
      <div
        class="transcript"
        ref={scroller}
        role="log"
        aria-live="off"
        aria-label={t`Conversation`}
        tabIndex={0}
      >
        <div class="stack">
          {hasEarlier && (
            <div class="row">
              <RequestButton
                onClick={() => conversation.readEarlier(holdPlace)}
              >{t`Show earlier`}</RequestButton>
            </div>
          )}
          {items.map((item) => (
            <Item
              key={item.id}
              task={task.number}
              run={run.number}
              item={item}
              isOver={item.turn !== openTurn}
              settled={settledApproval(task, item)}
              sent={wordlessMessage(run, item)}
            />
          ))}
          {run.standing === 'starting' && (
            <p class="muted">
              <Icon name="loading" /> {t`${run.agentName} is starting…`}
            </p>
          )}
          <QueryStatus of={conversation} />
          <Needs task={task} />
        </div>
      </div>
      <div class="dock stack">
        {isAway && (
          <div class="to-end">
            <Button
              look={run.standing === 'waiting' ? 'primary' : 'plain'}
              icon="chevronDown"
              onClick={toEnd}
            >
              {run.standing === 'waiting' ? t`Needs you` : t`Latest`}
            </Button>
          </div>
        )}
        {plan?.type === 'plan' && (
          <Disclosure
            summary={dotted(
              t`Plan: ${plan.steps.filter(({ state }) => state === 'done').length} of ${plan.steps.length} done`,
              plan.steps.find(({ state }) => state !== 'done')?.text,
            )}
          >
            <Steps steps={plan.steps} />
          </Disclosure>
        )}
        <Queue task={task} />
        <div class="status-line">
          <Disclosure summary={dotted(!run.options && t`Model, effort and mode`, runFacts(run))}>
            <RunSettings task={task} run={run.number} />
          </Disclosure>
          {isWorking && (
            <Button
              icon={run.standing === 'working' ? 'loading' : undefined}
              disabled={busy}
              onClick={interrupt}
            >
              {t`Interrupt`} {!isTouch && <kbd aria-hidden="true">Esc</kbd>}
            </Button>
          )}
        </div>
        {problem}
      </div>
    </div>
  );
}

function settledApproval({ approvals }: TaskRecord, { entry }: ConversationItem) {
  if (entry.type !== 'approval') return undefined;
  return approvals.find(
    ({ id, state }) => id === entry.approval && (state === 'resolved' || state === 'expired'),
  );
}

function wordlessMessage(run: RunRecord, { entry }: ConversationItem): string | undefined {
  if (entry.type !== 'message' || entry.text) return undefined;
  const message = run.turns.flatMap(({ messages }) => messages).find(({ id }) => id === entry.message);
  return message && headline(message, run);
}

/**
 * The keys of a terminal, from the composer: Esc interrupts, and Page Up and Page Down scroll. The keyboard starts in
 * the composer, and returns to it when an approval that held it has gone.
 */
function useKeys(scroller: RefObject<HTMLElement>, interrupt: () => void, approvalCount: number): void {
  const field = () => document.querySelector<HTMLElement>('.composer textarea');
  useEffect(() => {
    if (!isTouch && document.hasFocus() && document.activeElement === document.body) field()?.focus();
  }, [approvalCount]);

  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const { key, target, defaultPrevented, isComposing } = event;
      if (defaultPrevented || isComposing) return;
      const pages = { PageUp: -0.9, PageDown: 0.9 }[key];
      if (key === 'Escape' && target === field()) interrupt();
      else if (key === 'Escape') field()?.focus();
      else if (pages && target === field())
        scroller.current?.scrollBy(0, pages * scroller.current.clientHeight);
      else return;
      event.preventDefault();
    };
    const onFocus = () => document.activeElement === document.body && !isTouch && field()?.focus();
    const listening = new AbortController();
    document.addEventListener('keydown', onKeyDown, { signal: listening.signal });
    addEventListener('focus', onFocus, { signal: listening.signal });
    return () => listening.abort();
  }, [interrupt]);
}
