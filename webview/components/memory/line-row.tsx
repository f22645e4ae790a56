import { useState } from 'preact/hooks';
import type { InputOf } from '../../../src/contract/devam';
import type { MemoryLine } from '../../../src/contract/operations/memory';
import { dotted, oneLine } from '../../../src/model/text';
import { Button, Icon } from '../controls';
import { useDraft } from '../drafts';
import { Excerpt } from '../excerpt';
import { t } from '../i18n';
import { useRequest } from '../use-request';

export interface LineActions {
  onOpenTurn: (where: { run: number; turn: number }) => void;
  onAmend: (line: MemoryLine, change: Omit<InputOf<'memory.amend'>, 'line'>) => Promise<void>;
}

const stepMarks = { todo: '○', doing: '◐', done: '●' };
const stepLabels = { todo: t`to do`, doing: t`in progress`, done: t`done` };

/** One line of memory: what it says, where it comes from, and the ways to pin, correct or forget it. */
export function LineRow({ line, onOpenTurn, onAmend }: { line: MemoryLine } & LineActions) {
  const { request, busy, problem } = useRequest();
  const [open, setOpen] = useState(false);
  const [correction, setCorrection] = useDraft<string>(`correct:${line.id}`);
  const { run, turn, pinned, about } = line;
  const amend = (change: Parameters<typeof onAmend>[1]) => () =>
    request(async () => {
      await onAmend(line, change);
      setCorrection(undefined);
      setOpen(false);
    });

  return (
    <li class="memory-line">
      <div class="grow">
        {about && <div class="muted about">{about}</div>}
        {correction === undefined ? (
          <LineText line={line} />
        ) : (
          <textarea
            class="field"
            aria-label={t`Correction`}
            value={correction}
            onInput={({ currentTarget }) => setCorrection(currentTarget.value)}
          />
        )}
        <div class="row muted source">
          {pinned && (
            <span>
              <Icon name="pinned" /> {t`pinned`}
            </span>
          )}
          {sourceOf(line) && <span class={line.passed === false ? 'tone-bad' : ''}>{sourceOf(line)}</span>}
          {line.from === undefined && run !== undefined && turn !== undefined && (
            <button type="button" class="link" onClick={() => onOpenTurn({ run, turn })}>
              {dotted(run > 1 && t`run ${run}`, t`turn ${turn}`)}
            </button>
          )}
        </div>
        {correction !== undefined ? (
          <div class="row">
            <Button look="primary" disabled={busy} onClick={amend({ text: correction })}>{t`Save`}</Button>
            <Button onClick={() => setCorrection(undefined)}>{t`Cancel`}</Button>
          </div>
        ) : (
          open && (
            <div class="row">
              <Button disabled={busy} onClick={amend({ pinned: !pinned })}>
                {pinned ? t`Unpin` : t`Pin`}
              </Button>
              <Button onClick={() => setCorrection(line.text)}>{t`Correct`}</Button>
              <Button disabled={busy} onClick={amend({ forgotten: true })}>{t`Forget`}</Button>
            </div>
          )
        )}
        {problem}
      </div>
      <Button
        look="quiet"
        icon="ellipsis"
        label={t`Pin, correct or forget: ${oneLine(line.text, 60)}`}
        onClick={() => setOpen(!open)}
      />
    </li>
  );
}

function LineText({ line: { kind, text, steps } }: { line: MemoryLine }) {
  if (steps) return <Steps steps={steps} />;
  const format = kind === 'plan' || kind === 'summary' ? 'markdown' : kind === 'check' ? 'code' : 'plain';
  return <Excerpt text={text} format={format} lines={kind === 'goal' ? 6 : 3} />;
}

export function Steps({ steps }: { steps: NonNullable<MemoryLine['steps']> }) {
  return (
    <ol class="plain-list">
      {steps.map(({ text, state }, at) => (
        <li key={at} class={`step ${state}`}>
          <span role="img" aria-label={stepLabels[state]}>
            {stepMarks[state]}
          </span>
          <span class="as-typed">{text}</span>
        </li>
      ))}
    </ol>
  );
}

/** Nothing, for the person's own messages. An agent's words are always marked as the agent's. */
function sourceOf({ kind, agent, from, passed, correctedAt }: MemoryLine): string {
  const kinds: Partial<Record<MemoryLine['kind'], string>> = {
    answer: t`your answer`,
    denial: t`your reason for denying`,
    dismissed: t`a finding that you dismissed`,
    reverted: t`you reverted these`,
    remembered: t`remembered`,
    decision: t`decision`,
    'dead-end': t`dead end`,
    summary: t`summary of its conversation`,
    check: passed ? t`passed` : t`failed`,
  };
  return dotted(
    from !== undefined && `#${from}`,
    agent,
    kinds[kind],
    correctedAt !== undefined && t`corrected`,
  );
}
