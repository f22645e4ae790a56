import type { CheckMark } from '../../src/contract/summaries';
import type { TaskRecord } from '../../src/contract/task-record';
import { checkLabels } from '../../src/contract/unattended';
import type { Check } from '../../src/model/check';
import { dotted, visible } from '../../src/model/text';
import { Disclosure, Icon, RequestButton, Section } from './controls';
import { Excerpt } from './excerpt';
import { moment } from './format';
import { t } from './i18n';
import { useSurface } from './surface';
import { useQuery } from './use-query';

const looks = {
  running: { icon: 'loading', tone: 'muted' },
  passed: { icon: 'check', tone: 'tone-good' },
  failed: { icon: 'error', tone: 'tone-bad' },
  stale: { icon: 'history', tone: 'muted' },
} as const;

/** Nothing, for a project with no check. */
export function CheckBadge({
  mark,
  iconOnly = false,
}: {
  mark: Pick<CheckMark, 'state'> | undefined;
  iconOnly?: boolean;
}) {
  if (!mark) return null;
  const { icon, tone } = looks[mark.state];
  const label = t(checkLabels[mark.state]);
  return (
    <span class={`check-badge ${tone}`} title={label}>
      <Icon name={icon} /> <span class={iconOnly ? 'unseen' : ''}>{label}</span>
    </span>
  );
}

/** The latest result of the project's check for the task's current run. */
export function CheckSection({ task: { number: task, check: mark, currentRun } }: { task: TaskRecord }) {
  const { devam } = useSurface();
  const { value: check } = useQuery(async (devam) => mark && devam.call('check.read', { task }), 'nothing', [
    mark?.at,
    currentRun,
  ]);
  if (!mark) return null;
  return (
    <Section heading={t`Check`} aside={check && moment(check.endedAt)}>
      <div class={mark.state === 'failed' ? 'card bad stack' : 'card stack'}>
        <div class="row">
          <span class="grow">
            <CheckBadge mark={mark} />
            {mark.state === 'stale' && (
              <span class="muted">
                {' '}
                ·{' '}
                {mark.passed
                  ? t`It passed, and files have changed since.`
                  : t`It failed, and files have changed since.`}
              </span>
            )}
          </span>
          <RequestButton
            disabled={mark.state === 'running'}
            onClick={() => devam.call('check.run', { task })}
          >{t`Run again`}</RequestButton>
        </div>
        {check && <CheckOutput check={check} folded={mark.state !== 'failed'} />}
      </div>
    </Section>
  );
}

const sequels = {
  'sent-back': t`sent back to the agent`,
  repeated: t`not sent back: it failed in the same way again`,
  'no-tries': t`not sent back: no tries are left`,
};

export function CheckOutput({
  check: { command, output, timedOut, sequel },
  folded,
}: {
  check: Check;
  folded: boolean;
}) {
  const heading = dotted(visible(command), timedOut && t`ran out of time`, sequel && sequels[sequel]);
  const text = (
    <div class="verbatim">
      <Excerpt text={visible(output.trim()) || t`It printed nothing.`} />
    </div>
  );
  if (folded) return <Disclosure summary={heading}>{text}</Disclosure>;
  return (
    <>
      <p class="muted as-typed">{heading}</p>
      {text}
    </>
  );
}
