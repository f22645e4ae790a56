import { useState } from 'preact/hooks';
import { optionChoices } from '../../src/contract/composing';
import type { InputOf } from '../../src/contract/devam';
import type { TaskRecord } from '../../src/contract/task-record';
import { counted } from '../../src/i18n/phrase';
import type { RunOptions } from '../../src/model/run';
import { RequestButton, Select } from './controls';
import { t } from './i18n';
import { QueryStatus } from './query-status';
import { useSurface } from './surface';
import { useQuery } from './use-query';
import { useRequest } from './use-request';

/** What can be changed about a task's agent: its current run's options, and what it may do without asking. */
export function RunSettings({ task, run: wanted = task.currentRun }: { task: TaskRecord; run?: number }) {
  const { devam } = useSurface();
  const { request, busy, problem } = useRequest();
  const [outcome, setOutcome] = useState<string[]>([]);
  const [planned, setPlanned] = useState<RunOptions>();
  const run = task.runs.find(({ number }) => number === wanted);
  const scope = { task: task.number, run: run?.number };

  const configure = ({ options = {}, profile }: OptionChange) =>
    request(async () => {
      const cleared = Object.entries<string | undefined>(options).map(
        ([name, value]) => [name, value ?? null] as const,
      );
      const {
        summary,
        warnings,
        options: chosen,
      } = await devam.call('run.configure', {
        ...scope,
        options: Object.fromEntries(cleared),
        profile,
      });
      setPlanned(chosen);
      setOutcome([summary, ...warnings]);
    });

  return (
    <div class="stack">
      <OptionFields
        key={run?.number}
        scope={scope}
        options={run ? run.options : planned}
        locked={busy}
        onChange={configure}
      />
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
  const query = useQuery((devam) => devam.call('agent.options', scope), 'nothing');
  const offer = query.value;
  if (!offer) return <QueryStatus of={query} />;

  const { fields, profiles } = optionChoices(offer, options);
  const named = (id: string) => ({ id, name: id });

  return (
    <div class="row">
      {profiles.length > 0 && (
        <Select
          label={t`Profile`}
          options={[{ id: '', name: '–' }, ...profiles.map(named)]}
          chosen={profile ?? ''}
          locked={locked}
          onChoose={(name) => onChange({ profile: name || undefined })}
        />
      )}
      {fields.map(({ name, label, choices }) => {
        const chosen = options[name] ?? '';
        const unlisted = chosen && !choices.some(({ id }) => id === chosen) ? [named(chosen)] : [];
        return (
          <Select
            key={name}
            label={t(label)}
            options={[
              { id: '', name: t`The agent’s default` },
              ...choices.map(({ id, name }) => ({ id, name: t(name) })),
              ...unlisted,
            ]}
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
          <RequestButton
            onClick={() => devam.call('rule.revoke', { rule: id }).then(refresh)}
          >{t`Revoke`}</RequestButton>
        </div>
      ))}
    </div>
  );
}
