import * as z from 'zod';
import { msg } from '../../i18n/phrase';
import type { AgentOffer } from '../../model/agent';
import { DevamError } from '../../model/errors';
import type { Mode, RunOptions } from '../../model/run';
import type { Connection } from './connection';
import type { AcpAgent } from './definition';

/** What agents usually call each of Devam's modes. None of these skips all permissions. */
const usualModes: Record<Mode, string[]> = {
  plan: ['plan'],
  ask: ['default', 'ask'],
  edits: ['acceptEdits', 'autoEdit', 'auto-edit'],
  auto: ['auto'],
};

const described = { name: z.string().catch(''), description: z.string().optional().catch(undefined) };
const Value = z.object({ value: z.string(), ...described });
type Value = z.infer<typeof Value>;

const ConfigOption = z.object({
  id: z.string(),
  category: z.string(),
  currentValue: z.string(),
  options: z.array(z.union([Value, z.object({ options: z.array(Value) })])),
});

/** `modes` and `models` are the older ways to say what `configOptions` says. Gemini CLI has only those. */
const Settings = z.object({
  configOptions: z.array(z.unknown()).catch([]),
  modes: z
    .object({
      currentModeId: z.string(),
      availableModes: z.array(z.object({ id: z.string(), ...described })),
    })
    .optional()
    .catch(undefined),
  models: z
    .object({
      currentModelId: z.string(),
      availableModels: z.array(z.object({ modelId: z.string(), ...described })),
    })
    .optional()
    .catch(undefined),
});

type Name = keyof RunOptions;
const categories = { model: 'model', effort: 'thought_level', mode: 'mode' } satisfies Record<Name, string>;

interface Setting {
  values: Value[];
  /** What the agent chose by itself. */
  initial: string;
  request(value: string): [method: string, params: object];
}

/** A session's model, effort and mode. */
export class SessionOptions {
  private readonly settings = new Map<Name, Setting>();
  private readonly applied = new Map<Name, string>();

  constructor(
    private readonly agent: AcpAgent,
    private readonly session: { connection: Connection; sessionId: string },
    opened: unknown,
  ) {
    const { modes, models } = Settings.safeParse(opened).data ?? {};
    if (modes)
      this.settings.set('mode', {
        values: modes.availableModes.map((mode) => ({ ...mode, value: mode.id })),
        initial: modes.currentModeId,
        request: (modeId) => ['session/set_mode', { modeId }],
      });
    if (models)
      this.settings.set('model', {
        values: models.availableModels.map((model) => ({ ...model, value: model.modelId })),
        initial: models.currentModelId,
        request: (modelId) => ['session/set_model', { modelId }],
      });
    this.readConfigOptions(opened);
  }

  get model(): string | undefined {
    return this.applied.get('model') ?? this.settings.get('model')?.initial;
  }

  get models(): AgentOffer['models'] {
    const { values = [], initial } = this.settings.get('model') ?? {};
    const efforts = this.settings.get('effort')?.values.map(({ value }) => value) ?? [];
    return values
      .toSorted((a, b) => Number(b.value === initial) - Number(a.value === initial))
      .map(({ value, name, description }) => ({ id: value, name: name || value, description, efforts }));
  }

  /** Sets what has changed since the last call. Throws if the agent has no such choice, or refuses it. */
  async apply({ model, effort, mode }: RunOptions, { readOnly }: { readOnly: boolean }): Promise<void> {
    const own = mode && this.agent.modes?.[mode];
    const modes = readOnly ? [this.agent.review?.mode] : own || !mode ? [own] : usualModes[mode];
    // A model comes first, since it decides which efforts there are.
    await this.set('model', [model]);
    await this.set('effort', [effort]);
    // An agent leaves plan mode by itself, once its plan is approved.
    if (mode === 'plan') this.applied.delete('mode');
    await this.set('mode', modes);
  }

  /** `names` are what the wanted value may be called. With none, the agent's own choice is put back. */
  private async set(name: Name, names: (string | undefined)[]): Promise<void> {
    const setting = this.settings.get(name);
    const [wanted] = names;
    if (wanted === undefined && !this.applied.has(name)) return;
    if (!setting) throw new DevamError('refused', msg`${this.agent.name} has no option "${name}".`);
    const fits = (each: Value) => (word: string | undefined) =>
      each.value === word || each.name === word || each.value.endsWith(`#${word}`);
    const listed = setting.values.find((each) => names.some(fits(each)))?.value;
    // An agent may take a model that it does not list.
    const value =
      wanted === undefined ? setting.initial : (listed ?? (name === 'model' ? wanted : undefined));
    if (value === undefined) {
      const values = setting.values.map((each) => each.value).join(', ');
      throw new DevamError('refused', msg`${this.agent.name} has no "${wanted ?? ''}" among: ${values}.`);
    }
    if (value === this.applied.get(name)) return;
    const { connection, sessionId } = this.session;
    const [method, params] = setting.request(value);
    this.readConfigOptions(await connection.request(method, { sessionId, ...params }));
    this.applied.set(name, value);
  }

  private readConfigOptions(answer: unknown): void {
    const { configOptions = [] } = Settings.safeParse(answer).data ?? {};
    const selects = configOptions.flatMap((option) => ConfigOption.safeParse(option).data ?? []);
    for (const [name, category] of Object.entries(categories) as [Name, string][]) {
      const select = selects.find((option) => option.category === category);
      if (!select) continue;
      this.settings.set(name, {
        values: select.options.flatMap((each) => ('value' in each ? each : each.options)),
        initial: this.settings.get(name)?.initial ?? select.currentValue,
        request: (value) => ['session/set_config_option', { configId: select.id, value }],
      });
    }
  }
}
