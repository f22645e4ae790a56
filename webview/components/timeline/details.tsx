import { labels } from '../../../src/contract/labels';
import type { ApprovalSummary } from '../../../src/contract/summaries';
import type { MessageRecord, RunRecord, TurnRecord } from '../../../src/contract/task-record';
import { counted, recorded } from '../../../src/i18n/phrase';
import { dotted, visible } from '../../../src/model/text';
import { CheckOutput } from '../checks';
import { Button, Icon } from '../controls';
import { Excerpt } from '../excerpt';
import { FileList, hasDiff } from '../file-list';
import { channelName, decisionLabels, moment, usageLine } from '../format';
import { t } from '../i18n';
import { useSurface } from '../surface';
import { useQuery } from '../use-query';

interface TurnProps {
  task: number;
  run: RunRecord;
  turn: TurnRecord;
  approvals: ApprovalSummary[];
}

export function TurnDetail({ task, run, turn, approvals }: TurnProps) {
  const { go, act } = useSurface();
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
      {turn.check && <CheckOutput check={turn.check} folded={turn.check.passed} />}
      {turn.changesMissing && <p class="muted">{t`No diff: ${turn.changesMissing}`}</p>}
      {files.length > 0 && (
        <FileList
          files={files}
          onOpen={({ path }) => go({ view: 'changes', task, ...place, path })}
          onRevert={act && ended ? ({ path }) => act({ kind: 'revert', ...place, path }) : undefined}
        />
      )}
      <div class="row">
        {files.some(hasDiff) && <ChangeButtons task={task} {...place} canRevert={ended} />}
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

export function RunDetail({ task, run }: { task: number; run: RunRecord }) {
  return (
    <>
      <p class="mono">{visible(run.directory)}</p>
      {run.detail && <p class="as-typed">{run.detail}</p>}
      <div class="row">
        {(run.added + run.removed > 0 || run.turns.some(({ files }) => files.some(hasDiff))) && (
          <ChangeButtons task={task} run={run.number} />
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
          text || !route ? t`You` : 'Devam',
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

export function Attached({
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
export function Answered({ approval: { answered, state, command } }: { approval: ApprovalSummary }) {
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

export function duration(ms: number): string {
  return ms < 90_000 ? t`${Math.round(ms / 1000)} s` : t`${Math.round(ms / 60_000)} min`;
}

function ChangeButtons({
  task,
  run,
  turn,
  canRevert = true,
}: {
  task: number;
  run: number;
  turn?: number;
  canRevert?: boolean;
}) {
  const { go, act } = useSurface();
  return (
    <>
      <Button icon="diffMultiple" onClick={() => go({ view: 'changes', task, run, turn })}>
        {t`Open diff`}
      </Button>
      {act && canRevert && (
        <Button icon="discard" onClick={() => act({ kind: 'revert', run, turn })}>
          {turn === undefined ? t`Revert run` : t`Revert turn`}
        </Button>
      )}
    </>
  );
}
