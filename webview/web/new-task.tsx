import type { Result } from '../../src/contract/result';
import type { Overview } from '../../src/contract/summaries';
import { useDraft, useMessageBox } from '../components/drafts';
import { t } from '../components/i18n';
import { useSurface } from '../components/surface';
import { useQuery } from '../components/use-query';
import { QueryStatus } from './query-status';

interface Props {
  overview: Overview;
  onStarted: (result: Result) => void;
}

interface Choices {
  project?: string;
  agent?: string;
  worktree?: boolean;
}

export function NewTask({ overview: { projects, focus }, onStarted }: Props) {
  const { devam } = useSurface();
  const prompt = useMessageBox('new-task');
  const [choices = {}, keepChoices] = useDraft<Choices>('new-task-choices');

  const usable = projects.filter(({ problem }) => !problem);
  const project = usable.find(({ id }) => id === (choices.project ?? focus?.task.project.id)) ?? usable[0];
  const directory = project?.root;
  const found = useQuery(
    async (devam) => (directory ? devam.call('agent.list', { directory }) : []),
    'nothing',
    [directory],
  );
  const agents = found.value?.filter(({ problem, takesMessages }) => !problem && takesMessages === 'signals');
  const agent = agents?.find(({ id }) => id === choices.agent) ?? agents?.[0];

  const { worktree = false } = choices;
  // The project that is shown becomes a choice too, so that a focus which moves elsewhere does not take it along.
  const choose = (change: Choices = {}) => keepChoices({ ...choices, project: project?.id, ...change });
  // Words that may have arrived must go again as they went.
  const locked = prompt.busy || prompt.unconfirmed;

  const start = (event: Event) => {
    event.preventDefault();
    if (!project || !agent) return;
    choose({ agent: agent.id });
    prompt.send(async ({ id, text }) => {
      const task = { id, directory: project.root, agent: agent.id, worktree, prompt: text };
      onStarted({ action: 'new', ...(await devam.call('task.create', task)) });
      keepChoices(undefined);
      return true;
    });
  };

  return (
    <form class="stack new-task" onSubmit={start}>
      <h1>{t`New task`}</h1>
      <label>
        {t`What should it do?`}
        <textarea
          class="field"
          required={!prompt.busy}
          value={prompt.text}
          onInput={({ currentTarget }) => {
            prompt.type(currentTarget.value);
            choose();
          }}
        />
      </label>
      <div class="row">
        <Select
          label={t`Project`}
          options={usable}
          chosen={project?.id}
          locked={locked}
          onChoose={(id) => choose({ project: id })}
        />
        <Select
          label={t`Agent`}
          options={agents ?? []}
          chosen={agent?.id}
          locked={locked}
          onChoose={(id) => choose({ agent: id })}
        />
      </div>
      <label class="row option">
        <input
          class="tick"
          type="checkbox"
          checked={worktree}
          disabled={locked}
          onChange={() => choose({ worktree: !worktree })}
        />
        {t`In a worktree of its own`}
      </label>
      <QueryStatus of={found} />
      {agents?.length === 0 && (
        <p class="problem">
          {project
            ? t`No agent that can be used from here was found. “devam doctor” on your computer says more.`
            : t`Devam has no project yet. Open a folder in the editor, or run “devam project add” in one.`}
        </p>
      )}
      {prompt.problem}
      {prompt.unconfirmed && (
        <p class="tone-warning">{t`This may not have arrived. Send it again: Devam takes it only once.`}</p>
      )}
      <button class="button primary" aria-disabled={!prompt.ready || !agent}>
        {t`Start`}
      </button>
    </form>
  );
}

interface SelectProps {
  label: string;
  options: { id: string; name: string }[];
  chosen: string | undefined;
  locked: boolean;
  onChoose: (id: string) => void;
}

function Select({ label, options, chosen, locked, onChoose }: SelectProps) {
  return (
    <label class="grow">
      {label}
      <select
        class="field"
        value={chosen}
        disabled={locked}
        onChange={({ currentTarget }) => onChoose(currentTarget.value)}
      >
        {options.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
