import { describeOptions } from '../../src/contract/labels';
import type { Result } from '../../src/contract/result';
import type { Overview } from '../../src/contract/summaries';
import { abilitiesOf } from '../../src/model/agent';
import type { RunOptions } from '../../src/model/run';
import { dotted } from '../../src/model/text';
import { MessageInput } from '../components/composer/message-input';
import { Disclosure, Select } from '../components/controls';
import { useDraft, useMessageBox } from '../components/drafts';
import { t } from '../components/i18n';
import { QueryStatus } from '../components/query-status';
import { OptionFields } from '../components/run-settings';
import { useSurface } from '../components/surface';
import { useQuery } from '../components/use-query';

interface Props {
  overview: Overview;
  onStarted: (result: Result & { task: number }) => void;
}

interface Choices {
  project?: string;
  agent?: string;
  worktree?: boolean;
  options?: RunOptions;
  profile?: string;
  untilGreen?: boolean;
  when?: keyof typeof starts;
  /** With `when`: the task's number, the time or the pattern, as typed. */
  detail?: string;
}

const starts = {
  now: { name: t`Now`, example: undefined },
  later: { name: t`Later: only write it down`, example: undefined },
  after: { name: t`When another task is done`, example: '41' },
  at: { name: t`At a time`, example: '22:30' },
  every: { name: t`Again and again`, example: t`weekday at 9` },
};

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

  const { worktree = false, untilGreen = false, when = 'now', detail = '' } = choices;
  const { example } = starts[when];
  // The project that is shown becomes a choice too, so that a focus which moves elsewhere does not take it along.
  const choose = (change: Choices = {}) => keepChoices({ ...choices, project: project?.id, ...change });
  // Words that may have arrived must go again as they went.
  const locked = prompt.busy || prompt.unconfirmed;

  const start = (event: Event) => {
    event.preventDefault();
    if (!project || !agent) return;
    choose({ agent: agent.id });
    prompt.send(async ({ id, text, attachments }) => {
      const task = {
        id,
        directory: project.root,
        agent: agent.id,
        worktree,
        prompt: text,
        attachments,
        options: choices.options,
        profile: choices.profile,
        untilGreen: untilGreen || undefined,
        start: when !== 'later',
        ...(example && { [when]: when === 'after' ? Number(detail.replace('#', '')) : detail }),
      };
      onStarted({ action: 'new', ...(await devam.call('task.create', task)) });
      keepChoices(undefined);
      return true;
    });
  };

  return (
    <form class="stack new-task" onSubmit={start}>
      <h1>{t`New task`}</h1>
      <MessageInput
        box={prompt}
        label={t`What should it do?`}
        scope={directory === undefined ? undefined : { directory, agent: agent?.id }}
        onInput={(text) => {
          prompt.type(text);
          choose();
        }}
      />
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
          onChoose={(id) => choose({ agent: id, options: undefined, profile: undefined })}
        />
      </div>
      {agent && <p class="muted">{dotted(...abilitiesOf(agent).map((ability) => t(ability)))}</p>}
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
      {directory && agent && (
        <Disclosure
          summary={
            dotted(choices.profile, t(describeOptions(choices.options ?? {}))) || t`Model, effort and mode`
          }
        >
          <OptionFields
            key={agent.id}
            scope={{ directory, agent: agent.id }}
            options={choices.options}
            profile={choices.profile}
            locked={locked}
            onChange={({ options, profile }) =>
              choose({
                agent: agent.id,
                profile,
                options: profile ? undefined : { ...choices.options, ...options },
              })
            }
          />
        </Disclosure>
      )}
      <Disclosure
        summary={
          dotted(
            when !== 'now' && starts[when].name,
            example && detail,
            untilGreen && t`until the check passes`,
          ) || t`Start time and checks`
        }
      >
        <div class="row">
          <Select
            label={t`When`}
            options={Object.entries(starts).map(([id, { name }]) => ({ id, name }))}
            chosen={when}
            locked={locked}
            onChoose={(id) => choose({ when: id as Choices['when'], detail: '' })}
          />
          {example && (
            <label class="grow select">
              {when === 'after' ? t`Task` : t`Time`}
              <input
                class="field"
                required
                pattern={when === 'after' ? '#?[0-9]+' : undefined}
                placeholder={example}
                value={detail}
                disabled={locked}
                onInput={({ currentTarget }) => choose({ detail: currentTarget.value })}
              />
            </label>
          )}
        </div>
        <label class="row option">
          <input
            class="tick"
            type="checkbox"
            checked={untilGreen}
            disabled={locked}
            onChange={() => choose({ untilGreen: !untilGreen })}
          />
          {t`Send a failed check back to the agent`}
        </label>
      </Disclosure>
      <QueryStatus of={found} />
      {agents?.length === 0 && (
        <p class="problem">
          {project
            ? t`No agent that can be used from here was found. “devam doctor” on your computer says more.`
            : t`Devam has no project yet. Open a folder in the editor, or run “devam project add” in one.`}
        </p>
      )}
      <button class="button primary" aria-disabled={!prompt.ready || !agent}>
        {when === 'now' ? t`Start` : t`Save`}
      </button>
    </form>
  );
}
