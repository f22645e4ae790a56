import { definitionOf, offerOf } from '../../agents/registry';
import { describeOptions } from '../../contract/labels';
import type { Caller } from '../../contract/operations/callers';
import { msg, type Text } from '../../i18n/phrase';
import type { AgentOffer, AgentTraits } from '../../model/agent';
import { DevamError } from '../../model/errors';
import { Mode, RunOptions, type Profile, type Run } from '../../model/run';
import { labelOf } from '../../model/task';
import { oneLine } from '../../model/text';
import type { CatalogEntry } from '../../store/catalog';
import { put } from '../../store/change';
import { namedAgent } from '../core/agents';
import { projectAt } from '../core/find-project';
import type { TaskContext } from '../core/projects';
import { runNamed, runsOf } from '../core/run-state';
import { followRedirects, freshTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { firstAgent } from './start-run';
import { syncKeeper } from './sync-keeper';

/** What a caller asks for: a profile, and options that override it. `null` leaves an option to the agent. */
interface RunChoices {
  options?: { [Name in keyof RunOptions]?: string | null };
  profile?: string;
}

interface Choosing extends RunChoices {
  agent: AgentTraits;
  isReview?: boolean;
  /** The options that the choices change. */
  current?: RunOptions;
}

export const configure: Operation<'run.configure'> = async (work, { task, ...choices }, { caller }) =>
  configureRun(work, await work.projects.task(task), choices, caller);

async function configureRun(
  work: Work,
  named: TaskContext,
  choices: RunChoices & { run?: number },
  caller: Caller,
) {
  const context = followRedirects(named);
  const { project, task } = context;
  return work.locks.run(task.number, async () => {
    const entry = project.entry();
    const run = runToConfigure(context, choices.run);
    const agentId = run?.agent ?? task.agent;
    const agent = agentId ? namedAgent(entry, agentId) : await firstAgent(work, entry);
    const current = (run ?? freshTask(context)).options;
    const choosing = { ...choices, agent, current, isReview: run?.role === 'review' };
    const { options, warnings } = await chooseOptions(work, entry, choosing, caller);

    project.commit(task, [
      run
        ? put('run', { ...runNamed(context, run.number), options })
        : put('task', { ...freshTask(context), agent: agent.id, options }),
    ]);
    if (run) await syncKeeper(work, project, run.id);
    const chosen = options ? describeOptions(options) : msg`its own settings`;
    return {
      options: options ?? {},
      warnings,
      summary: msg`${labelOf(task)}: ${agent.name} uses ${chosen} from its next turn.`,
    };
  });
}

export const listOptions: Operation<'agent.options'> = async (
  work,
  { task, run, directory = '', agent: named },
) => {
  const context = task === undefined ? undefined : await work.projects.task(task);
  const entry = context?.project.entry() ?? (await projectAt(work, directory)).entry;
  const id = named ?? (context && (runToConfigure(context, run) ?? context.task).agent);
  const agent = id ? namedAgent(entry, id) : await firstAgent(work, entry);
  return {
    agent: agent.id,
    supports: [...definitionOf(agent.id, entry.settings).options],
    models: await modelsOf(work, entry, agent),
    profiles: Object.entries(entry.settings.profiles).map(([name, profile]) => ({ name, ...profile })),
  };
};

/** Nothing, for a task that was only written down. */
function runToConfigure(context: TaskContext, number: number | undefined): Run | undefined {
  return number === undefined && runsOf(context).length === 0 ? undefined : runNamed(context, number);
}

/** Empty when the agent cannot be asked. Starting it then says why. */
async function modelsOf(work: Work, entry: CatalogEntry, { id }: AgentTraits): Promise<AgentOffer['models']> {
  const place = { directory: entry.root, environment: await work.projects.environments.of(entry) };
  return offerOf(id, entry.settings, place).then(
    ({ models }) => models,
    () => [],
  );
}

/** Checks a caller's choices against the agent, and throws before anything is recorded if one is wrong. */
export async function chooseOptions(
  work: Work,
  entry: CatalogEntry,
  { agent, isReview, current, ...choices }: Choosing,
  caller: Caller,
): Promise<{ options?: RunOptions; warnings: Text[] }> {
  const { agent: profileAgent = agent.id, ...ofProfile } = profileNamed(entry, choices.profile);
  if (profileAgent !== agent.id)
    throw badInput(
      msg`The profile "${choices.profile ?? ''}" is for ${profileAgent}, and this run is for ${agent.name}.`,
    );

  const { options: supported, modes = Mode.options } = definitionOf(agent.id, entry.settings);
  const [chosen, asked] = [new Map(Object.entries(current ?? {})), new Map<string, string>()];
  for (const name of RunOptions.keyof().options) {
    const value = choices.options?.[name] === undefined ? ofProfile[name] : choices.options[name];
    // Otherwise an agent could free itself from asking, or from planning.
    if (name === 'mode' && caller.insideRun && value !== undefined && value !== 'plan')
      throw new DevamError('refused', msg`From inside a run, only the mode "plan" can be chosen.`);
    if (value === null) chosen.delete(name);
    if (value === null || value === undefined) continue;
    if (!supported.includes(name)) throw badInput(msg`${agent.name} has no option "${name}".`);
    if (name === 'mode') checkMode(value, { agent, modes, isReview });
    else if (!RunOptions.shape[name].safeParse(value).success)
      throw badInput(msg`"${oneLine(value)}" cannot be the option "${name}": it must be one word.`);
    for (const map of [chosen, asked]) map.set(name, value);
  }
  const options = RunOptions.parse(Object.fromEntries(chosen));
  const warnings =
    asked.has('model') || asked.has('effort') ? await checkModel(work, entry, agent, options) : [];
  return { options: chosen.size > 0 ? options : undefined, warnings };
}

/**
 * What a run takes over from the one that it follows. Another agent has its own models, and allows other things under
 * `edits` and `auto`, so it inherits only a mode that restricts it.
 */
export function inheritedOptions(
  entry: CatalogEntry,
  earlier: Run,
  agent: AgentTraits,
): RunOptions | undefined {
  if (agent.id === earlier.agent) return earlier.options;
  const mode = earlier.options?.mode;
  const isCautious = mode === 'plan' || mode === 'ask';
  return isCautious && definitionOf(agent.id, entry.settings).options.includes('mode') ? { mode } : undefined;
}

export function profileNamed({ settings: { profiles } }: CatalogEntry, name: string | undefined): Profile {
  if (name === undefined) return {};
  const profile = Object.hasOwn(profiles, name) && profiles[name];
  if (profile) return profile;
  const names = Object.keys(profiles).join(', ');
  throw badInput(
    names
      ? msg`There is no profile "${oneLine(name)}". The setting devam.profiles has: ${names}.`
      : msg`There is no profile "${oneLine(name)}". Add it to the setting devam.profiles.`,
  );
}

function checkMode(mode: string, { agent, modes, isReview }: Choosing & { modes: string[] }): void {
  if (!Mode.safeParse(mode).success)
    throw badInput(msg`There is no mode "${oneLine(mode)}". Choose one of: ${Mode.options.join(', ')}.`);
  if (isReview) throw badInput(msg`A review is always read-only, so it takes no mode.`);
  if (!modes.includes(mode))
    throw badInput(msg`${agent.name} has no mode "${mode}". Choose one of: ${modes.join(', ')}.`);
}

/** An agent also takes models that it does not list, such as dated ones and a gateway's, so those only get a warning. */
async function checkModel(
  work: Work,
  entry: CatalogEntry,
  agent: AgentTraits,
  { model, effort }: RunOptions,
): Promise<Text[]> {
  const models = await modelsOf(work, entry, agent);
  if (models.length === 0) return [];
  const listed = models.find(({ id }) => id === model);
  const efforts = [...new Set((listed ? [listed] : models).flatMap((each) => each.efforts))];
  if (effort && !efforts.includes(effort)) {
    const name = listed?.name ?? agent.name;
    throw badInput(
      efforts.length > 0
        ? msg`${name} has no effort "${effort}". Choose one of: ${efforts.join(', ')}.`
        : msg`${name} has no option "${'effort'}".`,
    );
  }
  const ids = models.map(({ id }) => id).join(', ');
  return model && !listed ? [msg`${agent.name} does not list the model "${model}". It lists: ${ids}.`] : [];
}

const badInput = (text: Text) => new DevamError('bad-input', text);
