import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { RunOptions } from '../../model/run';
import type { AgentHost, AgentStart } from '../adapter';
import { profileFor } from './profiles';
import { maybe, type Params } from './protocol';
import type { Connection } from './relay';

/** The same presets as Codex's own `/permissions`. */
const permissions = {
  ask: { permissions: ':read-only', approvalPolicy: 'on-request', approvalsReviewer: 'user' },
  edits: { permissions: ':workspace', approvalPolicy: 'on-request', approvalsReviewer: 'user' },
  auto: { permissions: ':workspace', approvalPolicy: 'on-request', approvalsReviewer: 'auto_review' },
};

const Sandbox = maybe(z.looseObject({ type: z.string() }));

/** A thread's settings. The reply that opens a thread and the notification of a change name two of them differently. */
const Settings = z
  .object({
    model: z.string(),
    effort: maybe(z.string()),
    reasoningEffort: maybe(z.string()),
    sandbox: Sandbox,
    sandboxPolicy: Sandbox,
    activePermissionProfile: maybe(z.object({ id: z.string() })),
    approvalPolicy: z.unknown(),
    approvalsReviewer: z.unknown(),
    collaborationMode: maybe(z.object({ mode: z.string() })),
  })
  .transform(({ model, approvalPolicy, approvalsReviewer, activePermissionProfile: profile, ...rest }) => {
    const sandboxPolicy = rest.sandboxPolicy ?? rest.sandbox;
    const whenWritable = approvalsReviewer === 'user' ? 'edits' : 'auto';
    const presets: Record<string, keyof typeof permissions> = {
      readOnly: 'ask',
      workspaceWrite: whenWritable,
    };
    const preset = approvalPolicy === 'on-request' ? presets[sandboxPolicy?.type ?? ''] : undefined;
    const mode: RunOptions['mode'] = rest.collaborationMode?.mode === 'plan' ? 'plan' : preset;
    return {
      options: { model, effort: rest.effort ?? rest.reasoningEffort, mode },
      preset,
      permissions: {
        approvalPolicy,
        approvalsReviewer,
        ...(profile ? { permissions: profile.id } : { sandboxPolicy }),
      },
    };
  });
type Settings = z.infer<typeof Settings>;

const InDefaultMode = z.object({
  collaborationMode: z.object({ mode: z.literal('default'), settings: z.record(z.string(), z.unknown()) }),
});

const keys = ['model', 'effort', 'mode'] as const;

/** Keeps the run's model, effort and mode in step with those of the thread that the TUI shows, in both directions. */
export class ThreadOptions {
  /** Resolves once Codex has the options, and rejects if it refused them. No turn may start before. */
  applied: Promise<unknown> = Promise.resolve();
  private wanted: RunOptions;
  /** What the TUI went back to on leaving plan mode. It repeats that in its next prompt. */
  private reverted: Params | undefined;
  /** `initial` is what an option goes back to when it is cleared. */
  private thread:
    | { id: string; connection: Connection; config: unknown; initial: Settings; current: Settings }
    | undefined;

  constructor(
    private readonly start: Pick<AgentStart, 'options' | 'readOnly'>,
    private readonly host: Pick<AgentHost, 'signal'>,
  ) {
    this.wanted = start.options;
  }

  get model(): string | undefined {
    return this.thread?.current.options.model;
  }

  opened(id: string, connection: Connection, { params, result }: { params: Params; result: unknown }): void {
    const settings = Settings.safeParse(result).data;
    this.thread = settings && { id, connection, config: params.config, initial: settings, current: settings };
    this.apply({});
  }

  configure(options: RunOptions): void {
    const before = this.wanted;
    this.wanted = options;
    this.apply(before);
  }

  /** Reports what was changed in the terminal, as by `/model` or by approving a plan. */
  updated(threadId: string, threadSettings: unknown): void {
    const { thread } = this;
    const settings = Settings.safeParse(threadSettings).data;
    if (!settings || thread?.id !== threadId) return;
    // Plan mode has an effort of its own, which is not a choice of the person's.
    const togglesPlan = (settings.options.mode === 'plan') !== (thread.current.options.mode === 'plan');
    const changed = togglesPlan
      ? (['mode'] as const)
      : keys.filter((key) => settings.options[key] !== thread.current.options[key]);
    thread.current = settings;
    if (changed.length === 0) return;
    this.wanted = {
      ...this.wanted,
      ...Object.fromEntries(changed.map((key) => [key, settings.options[key]])),
    };
    this.applied = Promise.resolve();
    this.host.signal({ type: 'options', options: this.wanted });
  }

  /** On leaving plan mode, the TUI goes back to the model that it started with. This keeps the run's in its request. */
  amend(method: string, params: Params): Params | undefined {
    const next = InDefaultMode.safeParse(params).data?.collaborationMode;
    if (!next) return undefined;
    if (this.thread?.current.options.mode === 'plan') this.reverted = next.settings;
    const isReverted = isDeepStrictEqual(next.settings, this.reverted);
    if (method === 'turn/start') this.reverted = undefined;
    if (!isReverted) return undefined;
    const { model = next.settings.model, effort = next.settings.reasoning_effort } = this.wanted;
    const settings = { ...next.settings, model, reasoning_effort: effort };
    return { ...params, model, effort, collaborationMode: { ...next, settings } };
  }

  private apply(before: RunOptions): void {
    const { thread, wanted } = this;
    if (!thread || keys.every((key) => wanted[key] === before[key])) return;
    const { initial, current } = thread;
    const model = wanted.model ?? (before.model ? initial : current).options.model;
    const effort = wanted.effort ?? (before.effort ? initial : current).options.effort;
    const asked = this.start.readOnly ? undefined : wanted.mode;
    const plans = asked ? asked === 'plan' : !before.mode && current.options.mode === 'plan';

    // The person's own permission profile stays wherever it already amounts to the mode.
    const restores = !asked && before.mode && !this.start.readOnly;
    const preset = asked && asked !== 'plan' ? asked : (restores ? initial : current).preset;
    const access: Params =
      preset === current.preset
        ? {}
        : !preset || preset === initial.preset
          ? initial.permissions
          : {
              ...permissions[preset],
              permissions: profileFor(permissions[preset].permissions, thread.config),
            };

    thread.current = { ...current, preset, options: { model, effort, mode: plans ? 'plan' : preset } };
    const settings = { model, reasoning_effort: effort ?? null, developer_instructions: null };
    const collaborationMode = { mode: plans ? 'plan' : 'default', settings };
    this.applied = thread.connection.call('thread/settings/update', {
      threadId: thread.id,
      collaborationMode,
      ...access,
    });
    this.applied.catch(() => void (thread.current = current));
  }
}
