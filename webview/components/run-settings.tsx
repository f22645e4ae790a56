import { useState } from 'preact/hooks';
import type { InputOf } from '../../src/contract/devam';
import { modeLabels } from '../../src/contract/labels';
import type { RunSummary } from '../../src/contract/summaries';
import type { TaskRecord } from '../../src/contract/task-record';
import { counted } from '../../src/i18n/phrase';
import type { RunOptions } from '../../src/model/run';
import { Button, Select } from './controls';
import { useRequestId } from './drafts';
import { t } from './i18n';
import { useSurface } from './surface';
import { useQuery } from './use-query';
import { useRequest } from './use-request';

/** What can be changed about a task's agent: its current run's options, and what it may do without asking. */
export function RunSettings({ task }: { task: TaskRecord }) {
  const { devam } = useSurface();
  const { request, busy, problem } = useRequest();
  const [outcome, setOutcome] = useState<string[]>([]);
  const run = task.runs.find(({ number }) => number === task.currentRun);
  const scope = { task: task.number, run: run?.number };

  const configure = ({ options = {}, profile }: OptionChange) =>
    request(async () => {
      const cleared = Object.entries<string | undefined>(options).map(
        ([name, value]) => [name, value ?? null] as const,
      );
      const { summary, warnings } = await devam.call('run.configure', {
        ...scope,
        options: Object.fromEntries(cleared),
        profile,
      });
      setOutcome([summary, ...warnings]);
    });

  return (
    <div class="stack">
      {run && (
        <OptionFields
          key={run.number}
          scope={scope}
          options={run.options}
          locked={busy}
          onChange={configure}
        />
      )}
      {problem || (
        <p class="muted" role="status">
          {outcome.join(' ')}
        </p>
      )}
      <Rules task={task.number} />
    </div>
  );
}

/** An option that is present and `undefined` goes back to the agent's default. */
interface OptionChange {
  options?: RunOptions;
  profile?: string;
}

interface FieldsProps extends OptionChange {
  scope: InputOf<'agent.options'>;
  locked: boolean;
  onChange: (change: OptionChange) => void;
}

/** The options that this agent has, with its own list of models. */
export function OptionFields({ scope, options = {}, profile, locked, onChange }: FieldsProps) {
  const { value: offer, failure } = useQuery((devam) => devam.call('agent.options', scope), 'nothing');
  if (!offer) return <p class={failure ? 'problem' : 'muted'}>{failure ?? t`Loading…`}</p>;

  const { supports, models } = offer;
  const named = (id: string) => ({ id, name: id });
  const model = models.find(({ id }) => id === options.model);
  const fields = {
    model: { label: t`Model`, choices: models },
    effort: {
      label: t`Effort`,
      choices: [...new Set((model ? [model] : models).flatMap(({ efforts }) => efforts))].map(named),
    },
    mode: {
      label: t`Mode`,
      choices: Object.entries(modeLabels).map(([id, label]) => ({ id, name: t(label) })),
    },
  };
  const profiles = offer.profiles
    .filter(({ agent = offer.agent }) => agent === offer.agent)
    .map(({ name }) => named(name));

  return (
    <div class="row">
      {profiles.length > 0 && (
        <Select
          label={t`Profile`}
          options={[{ id: '', name: '–' }, ...profiles]}
          chosen={profile ?? ''}
          locked={locked}
          onChoose={(name) => onChange({ profile: name || undefined })}
        />
      )}
      {supports.map((name) => {
        const [{ label, choices }, chosen = ''] = [fields[name], options[name]];
        const unlisted = chosen && !choices.some(({ id }) => id === chosen) ? [named(chosen)] : [];
        return (
          <Select
            key={name}
            label={label}
            options={[{ id: '', name: t`The agent’s default` }, ...choices, ...unlisted]}
            chosen={chosen}
            locked={locked}
            onChoose={(id) => onChange({ options: { [name]: id || undefined } })}
          />
        );
      })}
    </div>
  );
}

function Rules({ task }: { task: number }) {
  const { devam } = useSurface();
  const { request, busy, problem } = useRequest();
  const { value: rules = [], refresh } = useQuery((devam) => devam.call('rule.list', { task }), task);
  if (rules.length === 0) return null;
  return (
    <div class="stack" role="group" aria-label={t`Always allowed in this task`}>
      <strong>{t`Always allowed in this task`}</strong>
      {rules.map(({ id, covers, applied }) => (
        <div key={id} class="row">
          <div class="grow">
            <div class="as-typed">{covers}</div>
            <div class="muted">{t`Allowed ${counted(applied, 'request')} so far`}</div>
          </div>
          <Button
            disabled={busy}
            onClick={() => request(() => devam.call('rule.revoke', { rule: id }).then(refresh))}
          >{t`Revoke`}</Button>
        </div>
      ))}
      {problem}
    </div>
  );
}

/** For a run that waits for its usage limit to reset. */
export function HandOffButton({ task, run }: { task: number; run: RunSummary }) {
  const { devam } = useSurface();
  const { request, busy, problem } = useRequest();
  const withId = useRequestId(`handoff:${task}`);
  const handOff = () =>
    withId(`from run ${run.number}`, (id) =>
      devam.call('run.follow', { id, task, run: run.number, relation: 'handoff' }),
    );
  return (
    <>
      <Button
        look="primary"
        disabled={busy}
        onClick={() => request(handOff)}
      >{t`Hand off to the other agent`}</Button>
      {problem}
    </>
  );
}
