import { useRef, useState } from 'preact/hooks';
import type { InputOf } from '../../src/contract/devam';
import { labels } from '../../src/contract/labels';
import { byRecipient, type FindingRecord, type TaskRecord } from '../../src/contract/task-record';
import { bySeverity } from '../../src/model/finding';
import { isBusy } from '../../src/model/session';
import { oneLine, visible } from '../../src/model/text';
import { Button, Icon } from './controls';
import { useRequestId } from './drafts';
import { Excerpt } from './excerpt';
import './findings.css';
import { t } from './i18n';
import { useSurface } from './surface';
import { useRequest } from './use-request';

interface Props {
  task: TaskRecord;
  /** Reads `task` again. */
  refresh: () => Promise<void>;
}

/** The review loop: tick or dismiss, send to the author, then have the reviewer look again. */
export function Findings({ task, refresh }: Props) {
  const { devam, go, act } = useSurface();
  const marking = useMarks(task, refresh);
  const once = useRequestId(`findings:${task.number}`);
  const sending = useRequest();
  const top = useRef<HTMLDivElement>(null);

  const inState = (...states: FindingRecord['state'][]) =>
    marking.findings.filter(({ state }) => states.includes(state)).sort(bySeverity);
  const [open, sent, closed] = [inState('open'), inState('sent'), inState('resolved', 'dismissed')];
  const ticked = open.filter((finding) => finding.ticked);
  const reviewers = task.runs.filter(({ role }) => role === 'review');
  const reviewing = reviewers.some(({ standing }) => isBusy(standing));

  // What was pressed is about to leave the page, and the keyboard must not be sent back to its top.
  const holdFocus = () => top.current?.focus({ preventScroll: true });
  const mark = (findings: FindingRecord[], change: Mark) => {
    if (change.state) holdFocus();
    marking.mark(idsOf(findings), change);
  };
  const send = (chosen: FindingRecord[]) => {
    const findings = idsOf(chosen);
    holdFocus();
    sending.request(() =>
      once(`send ${findings.join()}`, (id) =>
        devam.call('findings.send', { id, task: task.number, findings }),
      ),
    );
  };
  const reviewAgain = () =>
    sending.request(async () => {
      // The page's own record may be a turn behind, and a second press would then look like another request.
      const { runs } = await devam.call('task.summary', { task: task.number });
      const work = runs.filter(({ role }) => role === 'work').map(({ turnCount }) => turnCount);
      await once(`review after turns ${work.join()}`, (id) =>
        devam.call('findings.recheck', { id, task: task.number }),
      );
    });

  const show = ({ id, run, path }: FindingRecord) => {
    const directoryOf = (wanted?: number) => task.runs.find(({ number }) => number === wanted)?.directory;
    // A review covers the task's changes, whichever run of the attempt made them.
    const isCurrent = directoryOf(run) === directoryOf(task.currentRun);
    if (act) act({ kind: 'finding', id });
    else go({ view: 'changes', task: task.number, run: isCurrent ? undefined : run, path });
  };

  const list = (findings: FindingRecord[]) => (
    <ul class="plain-list boxed-list finding-list">
      {findings.map((finding) => (
        <FindingRow
          key={finding.id}
          finding={finding}
          by={
            finding.author ?? task.runs.find(({ number }) => number === finding.reviewer)?.agentName ?? t`You`
          }
          onOpen={() => show(finding)}
          onMark={(change) => mark([finding], change)}
        />
      ))}
    </ul>
  );

  return (
    <div class="findings stack" ref={top} tabIndex={-1}>
      {open.length + sent.length > 0 && list([...open, ...sent])}
      {(open.length > 0 || reviewers.length > 0) && (
        <div class="row">
          {[...byRecipient(ticked, task)].map(([author, findings]) => (
            <Button
              key={author?.number}
              look="primary"
              disabled={sending.busy}
              onClick={() => send(findings)}
            >
              {t`Send ${findings.length} to ${author?.agentName ?? ''}`}
            </Button>
          ))}
          {reviewers.length > 0 && (
            <Button
              look={ticked.length === 0 && sent.length > 0 ? 'primary' : 'plain'}
              icon="eye"
              disabled={sending.busy || reviewing}
              onClick={reviewAgain}
            >
              {t`Review again`}
            </Button>
          )}
          {open.length > 1 && (
            <Button disabled={ticked.length === open.length} onClick={() => mark(open, { ticked: true })}>
              {t`Tick all`}
            </Button>
          )}
          {open.length > 0 && ticked.length === 0 && <span class="muted">{t`Tick the ones to send.`}</span>}
        </div>
      )}
      {marking.problem}
      {sending.problem}
      {closed.length > 0 && (
        <details>
          <summary class="muted">{t`${closed.length} resolved or dismissed`}</summary>
          {list(closed)}
        </details>
      )}
    </div>
  );
}

type Mark = Pick<InputOf<'findings.mark'>, 'state' | 'ticked'>;

/** The findings with the person's ticks shown at once. Marks are sent in order, and the record takes over after the last. */
function useMarks(task: TaskRecord, refresh: Props['refresh']) {
  const { devam } = useSurface();
  const { request, problem } = useRequest();
  const [ticks, setTicks] = useState<Record<string, boolean>>({});
  const last = useRef<Promise<unknown>>(Promise.resolve());

  const mark = (findings: string[], change: Mark) => {
    const { ticked } = change;
    if (ticked !== undefined)
      setTicks((before) => ({ ...before, ...Object.fromEntries(findings.map((id) => [id, ticked])) }));
    const sent = last.current.then(() =>
      devam.call('findings.mark', { task: task.number, findings, ...change }),
    );
    const settled = Promise.allSettled([sent]);
    last.current = settled;
    request(() => sent);
    void settled.then(refresh).then(() => {
      if (last.current === settled) setTicks({});
    });
  };
  const findings = task.findings.map((finding) => ({
    ...finding,
    ticked: ticks[finding.id] ?? finding.ticked,
  }));
  return { findings, mark, problem };
}

const idsOf = (findings: FindingRecord[]) => findings.map(({ id }) => id);

interface FindingRowProps {
  finding: FindingRecord;
  by: string;
  onOpen: () => void;
  onMark: (change: { ticked: boolean } | { state: 'open' | 'dismissed' }) => void;
}

const tones = { high: 'tone-bad', medium: 'tone-warning', low: '' };

function FindingRow({ finding, by, onOpen, onMark }: FindingRowProps) {
  const { path, line, anchor, severity, state, ticked, text, origin, url } = finding;
  const place = path && `${visible(path)}${line ? `:${line}` : ''}`;

  return (
    <li>
      {state === 'open' ? (
        <label class="finding-mark">
          <input
            type="checkbox"
            class="tick"
            aria-label={t`Send: ${oneLine(text)}`}
            checked={ticked}
            onChange={({ currentTarget }) => onMark({ ticked: currentTarget.checked })}
          />
        </label>
      ) : (
        <span class="finding-mark muted">
          <Icon name={state === 'dismissed' ? 'close' : 'check'} />
        </span>
      )}
      <div class="grow">
        <div class="row">
          {severity && <span class={`chip ${tones[severity]}`}>{t(labels[severity])}</span>}
          {place && anchor ? (
            <button type="button" class="link mono" onClick={onOpen}>
              {place}
            </button>
          ) : (
            place && <span class="mono">{place}</span>
          )}
          {place && !anchor && <em class="muted">{t`not found in the changes`}</em>}
          {url ? (
            <a href={url} target="_blank" rel="noopener noreferrer">
              {oneLine(by)}
            </a>
          ) : (
            <span class="muted">{oneLine(by)}</span>
          )}
          {origin && <span class="chip">{t`pull request`}</span>}
          {state !== 'open' && <span class="chip">{t(labels[state])}</span>}
        </div>
        {/* A stranger's Markdown could dress a link up as anything, or hide words that the agent would get. */}
        <Excerpt
          text={origin ? visible(origin === 'check' ? text.replace(/^`{3,}$\n?/gm, '') : text) : text}
          format={origin === 'check' ? 'code' : origin ? 'plain' : 'markdown'}
        />
        {finding.latestRemark && (
          <Excerpt text={`*${t`Reviewed again:`}* ${finding.latestRemark}`} format="markdown" />
        )}
      </div>
      <Button look="quiet" onClick={() => onMark({ state: state === 'open' ? 'dismissed' : 'open' })}>
        {state === 'open' ? t`Dismiss` : t`Reopen`}
      </Button>
    </li>
  );
}
