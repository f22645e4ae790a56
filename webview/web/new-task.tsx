import { useState } from 'preact/hooks';
import type { Result } from '../../src/contract/result';
import type { Overview } from '../../src/contract/summaries';
import { useSurface } from '../components/surface';
import { useReading } from '../components/use-reading';
import { Pending } from './pending';
import { said } from './said';
import { useOutgoing } from './use-outgoing';

interface Props {
  overview: Overview;
  onStarted: (result: Result) => void;
}

export function NewTask({ overview: { projects, focus }, onStarted }: Props) {
  const { devam, drafts } = useSurface();
  const prompt = useOutgoing('new-task');
  // Kept with the prompt: its id is known only to the project that it was first sent to.
  const [projectId, setProjectId] = useState(drafts.getItem('new-task-project') ?? focus?.task.project.id);
  const [agentId, setAgentId] = useState<string>();
  const [worktree, setWorktree] = useState(false);

  const usable = projects.filter(({ problem }) => !problem);
  const project = usable.find(({ id }) => id === projectId) ?? usable[0];
  const directory = project?.root;
  const found = useReading(
    async (devam) => (directory ? devam.call('agent.list', { directory }) : []),
    'nothing',
    [directory],
  );
  const agents = found.value?.filter(({ problem, takesMessages }) => !problem && takesMessages === 'signals');
  const agent = agents?.find(({ id }) => id === agentId) ?? agents?.[0];

  const start = (event: Event) => {
    event.preventDefault();
    if (!project || !agent) return;
    drafts.setItem('new-task-project', project.id);
    prompt.send(async ({ id, text }) => {
      const task = { id, directory: project.root, agent: agent.id, worktree, prompt: text };
      onStarted({ action: 'new', ...(await devam.call('task.create', task)) });
      drafts.removeItem('new-task-project');
      return 'taken';
    });
  };

  return (
    <form class="stack new-task" onSubmit={start}>
      <h1>{said.newTask.heading}</h1>
      <label>
        {said.newTask.prompt}
        <textarea
          class="field"
          required
          value={prompt.text}
          onInput={({ currentTarget }) => prompt.type(currentTarget.value)}
        />
      </label>
      <div class="row">
        <Select
          label={said.newTask.project}
          options={usable}
          chosen={project?.id}
          locked={prompt.unconfirmed}
          onChoose={setProjectId}
        />
        <Select label={said.newTask.agent} options={agents ?? []} chosen={agent?.id} onChoose={setAgentId} />
      </div>
      <label class="row option">
        <input class="tick" type="checkbox" checked={worktree} onChange={() => setWorktree(!worktree)} />
        {said.newTask.worktree}
      </label>
      <Pending of={found} />
      {agents?.length === 0 && (
        <p class="problem">{project ? said.newTask.noAgent : said.newTask.noProject}</p>
      )}
      {prompt.problem}
      {prompt.unconfirmed && <p class="tone-warning">{said.box.unconfirmed}</p>}
      <button class="button primary" aria-disabled={!prompt.ready || !agent}>
        {said.newTask.start}
      </button>
    </form>
  );
}

interface SelectProps {
  label: string;
  options: { id: string; name: string }[];
  chosen: string | undefined;
  locked?: boolean;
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
