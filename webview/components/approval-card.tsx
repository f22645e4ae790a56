import { useId, useState } from 'preact/hooks';
import type { ApprovalSummary } from '../../src/contract/summaries';
import type { Answer } from '../../src/model/approval';
import { dotted, visible } from '../../src/model/text';
import { Button } from './button';
import { moment } from './format';
import { Icon } from './icon';
import { Questions } from './questions';
import { useSurface } from './surface';
import { useRequest } from './use-request';

interface Props {
  approval: ApprovalSummary;
  /** Where it comes from, on a page of several tasks: "shop #42". */
  origin?: string;
  onShowTerminal?: () => void;
}

/** What an agent asks, whole and never cut or scrolled, with the ways to answer. Key it by the approval's id. */
export function ApprovalCard({ approval, origin, onShowTerminal }: Props) {
  const { devam, words } = useSurface();
  const { request, busy, problem } = useRequest();
  const [choices, setChoices] = useState<string[][]>([]);
  const [reason, setReason] = useState<string>();
  const heading = useId();
  const { ask } = approval;
  const said = words.approval;

  const answer = (given: Answer) =>
    request(() => devam.call('approval.answer', { approval: approval.id, answer: given }));
  const deny = () => answer({ decision: 'deny', reason: reason?.trim() || undefined });
  const unanswered = ask.kind === 'questions' && !ask.questions.every((_, at) => choices[at]?.some(Boolean));
  const answerable = approval.state === 'pending' && ask.kind !== 'terminal';

  return (
    <div class="card warning stack" role="group" aria-labelledby={heading}>
      <div class="row">
        <Icon name="shield" />
        <strong id={heading} class="grow">
          {dotted(origin, said.asks[ask.kind](approval.agentName))}
        </strong>
        <span class="muted">{moment(words, approval.askedAt)}</span>
      </div>
      {ask.kind === 'questions' ? (
        <Questions questions={ask.questions} choices={choices} onChange={setChoices} />
      ) : (
        <>
          <pre class="verbatim">{approval.command}</pre>
          <p class="muted">
            {said.directory} <span class="mono">{visible(approval.directory)}</span>
          </p>
        </>
      )}
      {ask.kind === 'command' && ask.reason && <p class="as-typed">{visible(ask.reason)}</p>}
      {ask.kind === 'terminal' && <p>{said.terminalOnly}</p>}
      {approval.state === 'answer-sent' && <p role="status">{said.sent}</p>}
      {answerable && reason !== undefined && (
        <input
          class="field"
          aria-label={said.reason}
          placeholder={said.reason}
          value={reason}
          ref={focusOnArrival}
          onInput={({ currentTarget }) => setReason(currentTarget.value)}
          onKeyDown={({ key, isComposing }) => {
            if (key === 'Enter' && !isComposing && !busy) deny();
          }}
        />
      )}
      <div class="row">
        {answerable && (
          <>
            <Button
              look="primary"
              disabled={busy || unanswered}
              onClick={() =>
                answer(ask.kind === 'questions' ? { decision: 'choose', choices } : { decision: 'allow' })
              }
            >
              {ask.kind === 'questions' ? said.answer : ask.kind === 'plan' ? said.goAhead : said.allow}
            </Button>
            <Button disabled={busy} onClick={deny}>
              {said.deny}
            </Button>
            {reason === undefined && <Button onClick={() => setReason('')}>{said.denyWithReason}</Button>}
          </>
        )}
        {onShowTerminal && (
          <Button look={answerable ? 'quiet' : 'plain'} icon="terminal" onClick={onShowTerminal}>
            {said.showTerminal}
          </Button>
        )}
      </div>
      {problem}
    </div>
  );
}

function focusOnArrival(element: HTMLElement | null): void {
  element?.focus();
}
