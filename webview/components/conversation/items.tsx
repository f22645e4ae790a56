import { useMemo, useState } from 'preact/hooks';
import { gist } from '../../../src/contract/gist';
import { labels } from '../../../src/contract/labels';
import type { ConversationItem } from '../../../src/contract/operations/conversation';
import type { ApprovalSummary } from '../../../src/contract/summaries';
import { counted } from '../../../src/i18n/phrase';
import { dotted, oneLine, visible } from '../../../src/model/text';
import type { ToolCall } from '../../../src/model/transcript';
import { Disclosure, Icon, type IconName } from '../controls';
import { Diff } from '../diff';
import { linesOfHunks, type DiffLine } from '../diff-lines';
import { Excerpt } from '../excerpt';
import { LineCounts } from '../file-list';
import { moment, usageLine } from '../format';
import { t } from '../i18n';
import { StreamedMarkdown } from '../markdown';
import { Steps } from '../memory/line-row';
import { linkTo } from '../route';
import { Answered, Attached, duration } from '../timeline/details';

interface Props {
  task: number;
  run: number;
  item: ConversationItem;
  /** Its turn has ended. */
  isOver: boolean;
  /** For an item that is an approval: that approval, once it is settled. */
  settled: ApprovalSummary | undefined;
  /** For a message with no words of the person's: what Devam sent. */
  sent: string | undefined;
}

/** While text streams, the items before it are not drawn again. */
export function Item(props: Props) {
  return useMemo(() => draw(props), [props.item, props.isOver, props.settled?.state, props.sent]);
}

function draw({ task, run, item: { entry, turn }, isOver, settled, sent }: Props) {
  switch (entry.type) {
    case 'message':
      return (
        <div class="card said">
          <div class="muted">
            {dotted(
              entry.text ? t`You` : 'Devam',
              moment(entry.sentAt),
              entry.briefed && !sent && t`with context from Devam`,
            )}
          </div>
          <Excerpt text={sent ?? entry.text} />
          {entry.attachments?.map((attachment) => (
            <Attached key={attachment.name} task={task} attachment={attachment} />
          ))}
        </div>
      );
    case 'text':
      return <StreamedMarkdown text={entry.text} />;
    case 'thought':
      return (
        <Disclosure class="thought" summary={dotted(t`Thinking`, gist(entry.text))}>
          <StreamedMarkdown text={entry.text} />
        </Disclosure>
      );
    case 'tool':
      return <Tool call={entry} isOver={isOver} />;
    case 'plan':
      // The plan of a turn that is under way stays in sight, below the conversation.
      return isOver ? <Steps steps={entry.steps} /> : null;
    case 'approval':
      return settled ? <Answered approval={settled} /> : null;
    case 'notice':
      return <p class="tone-warning as-typed">{visible(entry.text)}</p>;
    case 'end': {
      const { state, failure, usage, fileCount, startedAt, endedAt = startedAt } = entry;
      return (
        <div class="turn-end">
          {failure && <p class="problem">{failure.message}</p>}
          <div class="row muted">
            {dotted(
              state !== 'completed' && t(labels[state]),
              duration(endedAt - startedAt),
              usage && usageLine(usage),
            )}
            {fileCount > 0 && (
              <a
                href={linkTo({ view: 'changes', task, run, turn })}
              >{t`${counted(fileCount, 'file')} changed`}</a>
            )}
          </div>
        </div>
      );
    }
  }
}

const statuses = {
  pending: { icon: 'ellipsis', label: t`waiting`, tone: 'muted' },
  running: { icon: 'loading', label: t`running`, tone: 'muted' },
  completed: { icon: 'check', label: t`completed`, tone: 'tone-good' },
  failed: { icon: 'error', label: t`failed`, tone: 'tone-bad' },
  cutOff: { icon: 'close', label: t`interrupted`, tone: 'muted' },
} satisfies Record<string, { icon: IconName; label: string; tone: string }>;

/** Some agents give only a path. That would not say what was done, and a narrow screen would cut off the file's name. */
function titleOf(title: string, kind: ToolCall['kind']): string {
  const [, folder, name] = /^(?:(\S*)\/)?([^\s/]*\.\w+)$/.exec(title) ?? [];
  if (!name || (kind !== 'read' && kind !== 'edit')) return title;
  return dotted(kind === 'read' ? t`Read ${name}` : t`Edit ${name}`, folder);
}

/** An edit is often of a part of a line, so the lack of a final newline says nothing about the file. */
const isOfEdit = (line: DiffLine) => line.sign !== 'note' || line.of !== 'newline';

/** A title this short is shown whole on any screen, and need not be repeated. */
const shortTitle = 30;

/** One line, which opens to what the tool was given, what it changed and what it gave back. */
function Tool({
  call: { title, kind, status, input, output, diffs },
  isOver,
}: {
  call: ToolCall;
  isOver: boolean;
}) {
  const [open, setOpen] = useState(false);
  const { icon, label, tone } =
    statuses[isOver && (status === 'pending' || status === 'running') ? 'cutOff' : status];
  const command = input ?? title;
  return (
    <details class="tool" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span class={tone} role="img" aria-label={label} title={label}>
          <Icon name={icon} />
        </span>
        <span class="one-line">{titleOf(oneLine(title, 300), kind)}</span>
        <LineCounts of={diffs} />
        <Icon name={open ? 'chevronDown' : 'chevronRight'} />
      </summary>
      {open && (
        <div class="stack">
          {diffs.length === 0 && !(output && command === title && title.length < shortTitle) && (
            <Excerpt text={visible(command)} format="code" lines={6} />
          )}
          {diffs.map(({ path, hunks, cut }) => (
            <div key={path} class="file-diff">
              <p class="mono">{visible(path)}</p>
              <Diff lines={linesOfHunks(hunks).filter(isOfEdit)} />
              {cut && <p class="muted">{t`The rest is in the turn’s changes.`}</p>}
            </div>
          ))}
          {output && (
            <div class="verbatim">
              <Excerpt text={visible(output)} />
            </div>
          )}
        </div>
      )}
    </details>
  );
}
