import type { ComponentChildren } from 'preact';
import { gist } from '../../../src/contract/gist';
import { describeOptions, labels } from '../../../src/contract/labels';
import type { TaskRecord } from '../../../src/contract/task-record';
import { counted, recorded } from '../../../src/i18n/phrase';
import type { Relation } from '../../../src/model/run';
import { dotted, oneLine } from '../../../src/model/text';
import { CheckBadge } from '../checks';
import { Button, Icon } from '../controls';
import { LineCounts } from '../file-list';
import { headline, moment } from '../format';
import { t } from '../i18n';
import { useSurface } from '../surface';
import { Message, RunDetail, TurnDetail } from './details';
import type { Entry } from './layout';

interface Props {
  entry: Entry;
  task: TaskRecord;
  open: boolean;
  onToggle: () => void;
}

/** Two lines that say what happened, which open to the whole of it. */
export function EntryRow({ entry, task, open, onToggle }: Props) {
  const { title, chip, caption, lines = [], detail } = describe(entry, task);
  const { act } = useSurface();
  return (
    <div class={`entry entry-${entry.kind}`}>
      <div class="entry-head">
        <button type="button" class="entry-summary" aria-expanded={open} onClick={onToggle}>
          <span class="entry-line">
            <span class="entry-title one-line">{title}</span>
            {chip && <span class={`chip ${chip.tone ?? ''}`}>{chip.text}</span>}
            <span class="grow" />
            {entry.kind === 'turn' && entry.turn.check && (
              <CheckBadge iconOnly mark={{ state: entry.turn.check.passed ? 'passed' : 'failed' }} />
            )}
            <LineCounts of={lines} />
            <Icon name={open ? 'chevronDown' : 'chevronRight'} />
          </span>
          <span class="entry-line muted">
            <span class="grow one-line">{caption}</span>
            <span class="entry-time">{moment(entry.at)}</span>
          </span>
        </button>
        {entry.kind === 'revert' && entry.revert.undoneAt === undefined && act && (
          <Button onClick={() => act({ kind: 'undo', revert: entry.revert.id })}>{t`Undo`}</Button>
        )}
      </div>
      {open && <div class="entry-detail stack">{detail}</div>}
    </div>
  );
}

interface Description {
  title: string;
  chip?: { text: string; tone?: string } | false;
  caption: string;
  lines?: { added: number; removed: number }[];
  detail: ComponentChildren;
}

function describe(entry: Entry, { number: task, runs }: TaskRecord): Description {
  const { run } = entry;

  switch (entry.kind) {
    case 'run': {
      const followed = runs.find(({ number }) => number === run.follows?.run);
      const of = followed ? `${followed.agentName} (${t`run ${followed.number}`})` : '';
      return {
        title: runTitle(run.agentName, followed && run.follows?.relation, of),
        chip: run.outside && { text: run.outside === 'imported' ? t`imported` : t`outside, watch only` },
        caption: dotted(
          t`run ${run.number}`,
          t(labels[run.standing]),
          t(counted(run.turnCount, 'turn')),
          run.worktree?.branch,
          run.options && t(describeOptions(run.options)),
        ),
        lines: [run],
        detail: <RunDetail task={task} run={run} />,
      };
    }
    case 'turn': {
      const { state, messages, number, failure, answer = '', files } = entry.turn;
      return {
        title: messages[0] ? headline(messages[0], run) : t`Went on by itself`,
        chip: state !== 'completed' && {
          text: t(labels[state !== 'running' ? state : run.standing === 'waiting' ? 'waiting' : 'working']),
          tone: state === 'failed' ? 'tone-bad' : '',
        },
        caption: dotted(
          run.agentName,
          t`turn ${number}`,
          failure ? oneLine(failure.message, 200) : gist(answer),
        ),
        lines: files,
        detail: <TurnDetail task={task} run={run} turn={entry.turn} approvals={entry.approvals} />,
      };
    }
    case 'message': {
      const { state, because } = entry.message;
      return {
        title: headline(entry.message, run),
        chip: { text: t(labels[state]), tone: state === 'unconfirmed' ? 'tone-warning' : '' },
        caption: dotted(run.agentName, because && t(recorded(because))),
        detail: <Message task={task} message={entry.message} />,
      };
    }
    case 'revert': {
      const { appliedTo, paths, undoneAt } = entry.revert;
      const files = counted(paths.length, 'file');
      return {
        title: appliedTo === undefined ? t`Reverted ${files}` : t`Applied ${files} to the checkout`,
        chip: undoneAt !== undefined && { text: t`undone` },
        caption: dotted(t`run ${run.number}`, oneLine(paths.join(', '), 200)),
        detail: <p class="mono as-typed">{paths.map((path) => oneLine(path, 1000)).join('\n')}</p>,
      };
    }
  }
}

function runTitle(agent: string, relation: Relation | undefined, other: string): string {
  switch (relation) {
    case undefined:
      return t`${agent} started`;
    case 'review':
      return t`${agent} reviews ${other}`;
    case 'handoff':
      return t`${agent} takes over from ${other}`;
    case 'retry':
      return t`${agent} retries ${other}`;
    case 'rival':
      return t`${agent} tries beside ${other}`;
  }
}
