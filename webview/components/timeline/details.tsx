import { labels } from '../../../src/contract/labels';
import type { ApprovalSummary } from '../../../src/contract/summaries';
import type { MessageRecord, RunRecord, TurnRecord } from '../../../src/contract/task-record';
import { counted, recorded } from '../../../src/i18n/phrase';
import { dotted, visible } from '../../../src/model/text';
import { Button, Icon } from '../controls';
import { Excerpt } from '../excerpt';
import { FileList, hasDiff } from '../file-list';
import { channelName, decisionLabels, moment, usageLine } from '../format';
import { t } from '../i18n';
import { useQuery } from '../use-query';

interface TurnProps {
  task: number;
  run: RunRecord;
  turn: TurnRecord;
  approvals: ApprovalSummary[];
  actions: TimelineActions;
}

export function TurnDetail({ task, run, turn, approvals, actions }: TurnProps) {
  const { onDiff, onRevert } = actions;
  const { files, startedAt, endedAt, usage } = turn;
  const place = { run: run.number, turn: turn.number };
  const ended = turn.state !== 'running';
  return (
    <>
      {turn.messages.map((message) => (
        <Message key={message.id} task={task} message={message} />
      ))}
      {approvals.map((approval) => (
        <Answered key={approval.id} approval={approval} />
      ))}
      {turn.answer && <Excerpt text={turn.answer} format="markdown" />}
      {turn.failure && <p class="problem">{turn.failure.message}</p>}
      {turn.changesMissing && <p class="muted">{t`No diff: ${turn.changesMissing}`}</p>}
      {files.length > 0 && (
        <FileList
          files={files}
          onOpen={onDiff && (({ path }) => onDiff({ ...place, path }))}
          onRevert={ended ? onRevert && (({ path }) => onRevert({ ...place, path })) : undefined}
        />
      )}
      <div class="row">
        {files.some(hasDiff) && (
          <ChangeButtons place={place} onDiff={onDiff} onRevert={ended ? onRevert : undefined} />
        )}
        <span class="muted">
          {dotted(
            endedAt !== undefined && duration(endedAt - startedAt),
            turn.after?.branch,
            usage && usageLine(usage),
          )}
        </span>
      </div>
    </>
  );
}

export function RunDetail({ run, actions }: { run: RunRecord; actions: TimelineActions }) {
  return (
    <>
      <p class="mono">{visible(run.directory)}</p>
      {run.detail && <p class="as-typed">{run.detail}</p>}
      <div class="row">
        {run.turns.some(({ files }) => files.some(hasDiff)) && (
          <ChangeButtons place={{ run: run.number }} {...actions} />
        )}
        <span class="muted">
          {dotted(t(counted(run.fileCount, 'file')), run.usage && usageLine(run.usage))}
        </span>
      </div>
    </>
  );
}

export function Message({ task, message }: { task: number; message: MessageRecord }) {
  const { text, channel, state, because, briefed, route } = message;
  return (
    <div class="message">
      <div class="muted">
        {dotted(
          t`You`,
          channelName(channel),
          t(labels[state]),
          because && t(recorded(because)),
          route && t(recorded(route)),
          briefed && t`with context from Devam`,
        )}
      </div>
      <Excerpt text={text} />
      {message.attachments?.map((attachment) => (
        <Attached key={attachment.name} task={task} attachment={attachment} />
      ))}
    </div>
  );
}

function Attached({
  task,
  attachment: { name, type, hash },
}: {
  task: number;
  attachment: NonNullable<MessageRecord['attachments']>[number];
}) {
  const { value } = useQuery(
    async (devam) => (type === 'image' ? devam.call('changes.read', { task, hash }) : ''),
    'nothing',
  );
  return (
    <div class="attached">
      <span class="muted as-typed">
        <Icon name="attach" /> {visible(name)}
      </span>
      {/* A browser tells the raster formats apart by their bytes. */}
      {value && <img src={`data:image/png;base64,${value}`} alt={t`Attached image`} />}
    </div>
  );
}

/** Who answered an approval, where and when. */
function Answered({ approval: { answered, state, command } }: { approval: ApprovalSummary }) {
  const answer = answered?.answer;
  const outcome =
    state === 'expired'
      ? t`Not answered`
      : answered?.rule
        ? t`Allowed by a rule`
        : decisionLabels[answer?.decision ?? 'choose'];
  const given =
    answer?.decision === 'choose'
      ? answer.choices.flat().join(', ')
      : answer?.decision === 'deny' && answer.reason;
  return (
    <div class="message">
      <div class="muted">
        {dotted(
          outcome,
          given,
          answered && channelName(answered.channel),
          answered?.by,
          answered && moment(answered.at),
        )}
      </div>
      <Excerpt text={command} format="code" />
    </div>
  );
}

function duration(ms: number): string {
  return ms < 90_000 ? t`${Math.round(ms / 1000)} s` : t`${Math.round(ms / 60_000)} min`;
}

function ChangeButtons({ place, onDiff, onRevert }: { place: ChangeTarget } & TimelineActions) {
  return (
    <>
      {onDiff && (
        <Button icon="diffMultiple" onClick={() => onDiff(place)}>
          {t`Open diff`}
        </Button>
      )}
      {onRevert && (
        <Button icon="discard" onClick={() => onRevert(place)}>
          {place.turn === undefined ? t`Revert run` : t`Revert turn`}
        </Button>
      )}
    </>
  );
}

/** A run, one turn of it, or one file of either. */
export interface ChangeTarget {
  run: number;
  turn?: number;
  path?: string;
}

/** What the page around the timeline can do. The timeline offers only what is given. */
export interface TimelineActions {
  onDiff?: (place: ChangeTarget) => void;
  onRevert?: (place: ChangeTarget) => void;
  onUndo?: (revert: string) => void;
}
