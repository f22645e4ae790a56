import type { ComponentChildren } from 'preact';
import type { RunRecord } from '../../../src/contract/task-record';
import { dotted, oneLine } from '../../../src/model/text';
import { Button, Icon } from '../controls';
import { LineCounts } from '../file-list';
import { gist, headline, moment } from '../format';
import { useSurface } from '../surface';
import type { Words } from '../words';
import { Message, RunDetail, TurnDetail, type TimelineActions } from './details';
import type { Entry } from './layout';

interface Props {
  entry: Entry;
  runs: RunRecord[];
  open: boolean;
  onToggle: () => void;
  actions: TimelineActions;
}

/** Two lines that say what happened, which open to the whole of it. */
export function EntryRow({ entry, runs, open, onToggle, actions }: Props) {
  const { words } = useSurface();
  const { title, chip, caption, lines = [], detail } = describe(entry, runs, words, actions);
  const { onUndo } = actions;
  return (
    <div class={`entry entry-${entry.kind}`}>
      <div class="entry-head">
        <button type="button" class="entry-summary" aria-expanded={open} onClick={onToggle}>
          <span class="entry-line">
            <span class="entry-title one-line">{title}</span>
            {chip && <span class={`chip ${chip.tone ?? ''}`}>{chip.text}</span>}
            <span class="grow" />
            <LineCounts of={lines} />
            <Icon name={open ? 'chevronDown' : 'chevronRight'} />
          </span>
          <span class="entry-line muted">
            <span class="grow one-line">{caption}</span>
            <span class="entry-time">{moment(words, entry.at)}</span>
          </span>
        </button>
        {entry.kind === 'revert' && entry.revert.undoneAt === undefined && onUndo && (
          <Button onClick={() => onUndo(entry.revert.id)}>{words.timeline.undo}</Button>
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

function describe(entry: Entry, runs: RunRecord[], words: Words, actions: TimelineActions): Description {
  const { run } = entry;
  const said = words.timeline;

  switch (entry.kind) {
    case 'run': {
      const followed = runs.find(({ number }) => number === run.follows?.run);
      const of = followed ? `${followed.agentName} (${words.run(followed.number)})` : '';
      return {
        title: said.began[(followed && run.follows?.relation) ?? 'work'](run.agentName, of),
        chip: run.outside && { text: said.outside[run.outside] },
        caption: dotted(
          words.run(run.number),
          words.standing[run.standing],
          words.turns(run.turnCount),
          run.worktree?.branch,
        ),
        lines: [run],
        detail: <RunDetail run={run} actions={actions} />,
      };
    }
    case 'turn': {
      const { state, messages, number, failure, answer = '', files } = entry.turn;
      return {
        title: messages[0] ? headline(words, messages[0], run) : said.unprompted,
        chip: state !== 'completed' && {
          text:
            state === 'running' && run.standing === 'waiting' ? words.standing.waiting : said.state[state],
          tone: state === 'failed' ? 'tone-bad' : '',
        },
        caption: dotted(
          run.agentName,
          words.turn(number),
          failure ? oneLine(failure.message, 200) : gist(answer),
        ),
        lines: files,
        detail: <TurnDetail run={run} turn={entry.turn} approvals={entry.approvals} actions={actions} />,
      };
    }
    case 'message': {
      const { state, because } = entry.message;
      return {
        title: headline(words, entry.message, run),
        chip: { text: words.message.state[state], tone: state === 'unconfirmed' ? 'tone-warning' : '' },
        caption: dotted(run.agentName, because),
        detail: <Message message={entry.message} />,
      };
    }
    case 'revert': {
      const { appliedTo, paths, undoneAt } = entry.revert;
      return {
        title: (appliedTo === undefined ? said.reverted : said.applied)(paths.length),
        chip: undoneAt !== undefined && { text: said.undone },
        caption: dotted(words.run(run.number), oneLine(paths.join(', '), 200)),
        detail: <p class="mono as-typed">{paths.map((path) => oneLine(path, 1000)).join('\n')}</p>,
      };
    }
  }
}
