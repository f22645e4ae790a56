import { useEffect, useId, useState } from 'preact/hooks';
import { askHeadings } from '../../src/contract/descriptions';
import type { ApprovalSummary, TaskSummary } from '../../src/contract/summaries';
import type { Text } from '../../src/i18n/phrase';
import { always, choicesOf, type Answer } from '../../src/model/approval';
import { dotted, oneLine, visible } from '../../src/model/text';
import { Button, Icon, isTouch } from './controls';
import { channelName, decisionLabels, moment } from './format';
import { t } from './i18n';
import { Markdown } from './markdown';
import { answersOf, Questions, type Chosen } from './questions';
import { useSurface } from './surface';
import { failureOf, useRequest } from './use-request';

/** Longer than the second half of a double tap, and shorter than reading a command. */
const settleMs = 600;

interface ListProps {
  /** Those that have been settled are left out. */
  approvals: ApprovalSummary[];
  /** The tasks that they belong to. */
  tasks: TaskSummary[];
  /** Names each one's task, on a page of several. */
  withOrigin?: boolean;
}

/**
 * The requests that wait for an answer. Just after the list has changed, a finger may be on its way to the card that
 * was there, so it is marked as `settling`. An answer that failed is reported even after its card has gone.
 */
export function Approvals({ approvals, tasks, withOrigin = false }: ListProps) {
  const [failed, setFailed] = useState<{ approval: ApprovalSummary; reason: string }>();
  const waiting = approvals.filter(({ state }) => state === 'pending' || state === 'answer-sent');
  const shown = waiting.map(({ id }) => id).join();
  const [settled, setSettled] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setSettled(shown), settleMs);
    return () => clearTimeout(timer);
  }, [shown]);

  const outlived = failed && !waiting.some(({ id }) => id === failed.approval.id);
  if (waiting.length === 0 && !outlived) return null;
  return (
    <div class={settled === shown ? 'stack approvals' : 'stack approvals settling'}>
      {outlived && (
        <div class="card bad row" role="alert">
          <div class="grow">
            <div class="as-typed">{failed.reason}</div>
            <div class="mono muted">{oneLine(failed.approval.command, 200)}</div>
          </div>
          <Button look="quiet" icon="close" label={t`Close`} onClick={() => setFailed(undefined)} />
        </div>
      )}
      {waiting.map((approval) => (
        <ApprovalCard
          key={approval.id}
          approval={approval}
          hasTerminal={
            !tasks.some(
              ({ number, runs }) =>
                number === approval.task &&
                runs.some((run) => run.number === approval.run && run.conversation),
            )
          }
          isSettling={settled !== shown}
          origin={withOrigin ? dotted(`#${approval.task} ${approval.title}`, approval.project) : undefined}
          onFailure={(reason) => setFailed(reason === undefined ? undefined : { approval, reason })}
        />
      ))}
    </div>
  );
}

interface CardProps {
  approval: ApprovalSummary;
  origin: string | undefined;
  hasTerminal: boolean;
  isSettling: boolean;
  /** Hears why an answer failed, and `undefined` when another is given. */
  onFailure: (reason: string | undefined) => void;
}

/** What an agent asks, whole and never cut or scrolled, with the ways to answer. */
function ApprovalCard({ approval, origin, hasTerminal, isSettling, onFailure }: CardProps) {
  const { devam, go } = useSurface();
  const { request, busy, problem } = useRequest();
  const [chosen, setChosen] = useState<Chosen[]>([]);
  const [reason, setReason] = useState<string>();
  const [showsRule, setShowsRule] = useState(false);
  const heading = useId();
  const { task, run, ask, answered } = approval;

  const answer = (given: Answer) => {
    onFailure(undefined);
    request(() =>
      devam.call('approval.answer', { approval: approval.id, answer: given }).catch((error: unknown) => {
        onFailure(failureOf(error));
        throw error;
      }),
    );
  };
  // A button has no room for what a rule would cover, so its first press asks just that.
  const rule = choicesOf(ask).find((each) => makesRule(each.answer));
  const isOffered = (choice: Answer) => !showsRule || makesRule(choice);
  const decide = (choice: Answer) => {
    if (makesRule(choice) && !showsRule) setShowsRule(true);
    else answer(choice.decision === 'deny' ? { ...choice, reason: reason?.trim() || undefined } : choice);
  };
  // Once the person is writing a reason, denying is what they mean to do.
  const primary = choicesOf(ask).findIndex(
    (each) => each.answer.decision === (reason === undefined ? 'allow' : 'deny'),
  );
  const labelOf = (label: Text, choice: Answer) => {
    if (makesRule(choice)) return showsRule ? t`Yes, always` : t`Always in this task…`;
    return choice.decision === 'deny' && reason !== undefined && ask.kind === 'plan'
      ? t`Send the plan back`
      : t(label);
  };
  const freeText = chosen.some(({ own }) => own.trim()) || undefined;
  const choices = chosen.map(answersOf);
  const unanswered = ask.kind === 'questions' && !ask.questions.every((_, at) => choices[at]?.length);
  const answerable = approval.state === 'pending' && ask.kind !== 'terminal';

  // Only with the keyboard on the card itself, where the composer's Up puts it. Enter there does nothing.
  const onKeyDown = ({ key, target, currentTarget, repeat, ctrlKey, metaKey, altKey }: KeyboardEvent) => {
    const choice = choicesOf(ask)[Number(key) - 1];
    if (target !== currentTarget || repeat || ctrlKey || metaKey || altKey) return;
    if (choice && isOffered(choice.answer) && answerable && !busy && !isSettling) decide(choice.answer);
  };

  return (
    <div
      class="card warning stack"
      role="group"
      aria-labelledby={heading}
      tabIndex={-1}
      onKeyDown={onKeyDown}
    >
      <div class="row">
        <Icon name="shield" />
        <strong id={heading} class="grow">
          {origin && <span class="origin one-line muted">{origin}</span>}
          {t(askHeadings[ask.kind](approval.agentName))}
        </strong>
        <span class="muted">{moment(approval.askedAt)}</span>
      </div>
      {ask.kind === 'questions' ? (
        <Questions questions={ask.questions} chosen={chosen} onChange={setChosen} />
      ) : ask.kind === 'plan' ? (
        <Markdown text={approval.command} />
      ) : (
        <>
          <pre class="verbatim">{approval.command}</pre>
          <p class="muted">
            {t`Directory:`} <span class="mono">{visible(approval.directory)}</span>
          </p>
        </>
      )}
      {ask.kind === 'command' && ask.reason && <p class="as-typed">{visible(ask.reason)}</p>}
      {ask.kind === 'terminal' && <p>{t`Only the agent’s own terminal can answer this.`}</p>}
      {approval.state === 'answer-sent' && answered && (
        <p role="status">
          {t`${dotted(
            decisionLabels[answered.answer?.decision ?? 'choose'],
            channelName(answered.channel),
            answered.by,
          )}. The agent has not taken that answer yet.`}
        </p>
      )}
      {answerable && rule && showsRule && (
        <p class="as-typed" role="status">
          {t(rule.label)}?
        </p>
      )}
      {answerable && reason !== undefined && (
        <input
          class="field"
          aria-label={t`What should it do instead?`}
          placeholder={t`What should it do instead?`}
          value={reason}
          ref={focusOnArrival}
          onInput={({ currentTarget }) => setReason(currentTarget.value)}
          onKeyDown={({ key, isComposing }) => {
            if (key === 'Enter' && !isComposing && !busy) decide({ decision: 'deny' });
          }}
        />
      )}
      <div class="row">
        {answerable && (
          <>
            {ask.kind === 'questions' && (
              <Button
                look="primary"
                disabled={busy || unanswered}
                onClick={() => answer({ decision: 'choose', choices, freeText })}
              >{t`Answer`}</Button>
            )}
            {choicesOf(ask).map(
              ({ label, answer: choice }, at) =>
                isOffered(choice) && (
                  <Button
                    key={at}
                    look={showsRule || at === primary ? 'primary' : 'plain'}
                    disabled={busy}
                    onClick={() => decide(choice)}
                  >
                    <kbd aria-hidden="true">{at + 1}</kbd>
                    {labelOf(label, choice)}
                  </Button>
                ),
            )}
            {showsRule ? (
              <Button onClick={() => setShowsRule(false)}>{t`Cancel`}</Button>
            ) : (
              reason === undefined && (
                <Button onClick={() => setReason('')}>
                  {ask.kind === 'plan' ? t`Ask for changes` : t`Deny with a reason`}
                </Button>
              )
            )}
          </>
        )}
        {hasTerminal && (ask.kind === 'terminal' || !isTouch) && (
          <Button
            look={answerable ? 'quiet' : 'plain'}
            icon="terminal"
            onClick={() => go({ view: 'terminal', task, run })}
          >
            {t`Show terminal`}
          </Button>
        )}
      </div>
      {problem}
    </div>
  );
}

function makesRule(answer: Answer): boolean {
  return answer.decision === 'allow' && answer.choice === always;
}

function focusOnArrival(element: HTMLElement | null): void {
  element?.focus();
}
