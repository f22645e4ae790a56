import path from 'node:path';
import * as z from 'zod';
import { Intent, Step } from '../../contract/intent';
import { Caller } from '../../contract/operations/callers';
import { joined, msg, type Text } from '../../i18n/phrase';
import { DevamError, messageOf, textOf } from '../../model/errors';
import { isBusy } from '../../model/session';
import { Id, Ordinal } from '../../model/values';
import { newTask } from '../../routing/decision';
import { JsonFile } from '../../store/json-file';
import { checkMessage } from '../core/check-text';
import type { Connection } from '../core/connections';
import { checkMarkOf, readRun, runsOf } from '../core/run-state';
import { perWork, type Operation, type Work } from '../core/work';
import { act, requireAllowed, undoOf, type Outcome, type Request } from './act';
import { focusOf } from './decide';
import { describeSteps, openFindingCount } from './describe-intent';
import { readingsOf } from './read-words';

/** Steps that wait for the turn of `message` to end well. They are done for the caller who asked, with its access. */
const Pending = z.object({ id: Id, task: Ordinal, message: Id, steps: z.array(Step), caller: Caller });
type Pending = z.infer<typeof Pending>;

const pendingOf = perWork(({ options }) =>
  JsonFile.open(path.join(options.home.root, 'steps.json'), {
    version: 1,
    schema: z.object({ pending: z.array(Pending) }),
    initial: () => ({ pending: [] }),
  }),
);

/** The latest requests by their ids. One that is repeated must not be routed again, as it may have moved the focus. */
const answersOf = perWork(() => new Map<string, Promise<Outcome>>());
const mostAnswers = 100;

export const say: Operation<'words.say'> = (work, { id, ...utterance }, connection) =>
  once(work, id, async () => {
    checkMessage(utterance.text);
    const earlier = await alreadySaid(work, id);
    if (earlier) return act(work, earlier, { id }, connection);
    const { choices, question, why, candidates } = await readingsOf(work, utterance, connection.caller);
    const intent = question === undefined ? choices[0]?.intent : undefined;
    if (!intent) return { action: 'ask', choices, candidates, summary: question ?? why };
    return takeSteps(work, intent, { ...utterance, id, why: String(why) }, connection);
  });

export const actOnChoice: Operation<'words.act'> = (work, { intent, ...request }, connection) =>
  once(work, request.id, () =>
    takeSteps(work, intent, { ...request, why: String(msg`you chose it`) }, connection),
  );

export const undoLast: Operation<'words.undo'> = async (work, { id }, connection) => {
  const outcomes = await Promise.allSettled(answersOf(work).values());
  const last = outcomes.findLast((each) => each.status === 'fulfilled' && each.value.action !== 'diff');
  const intent = last?.status === 'fulfilled' ? last.value.offers?.[0]?.intent : undefined;
  if (intent?.action !== 'undo' && intent?.action !== 'step')
    throw new DevamError('not-found', msg`There is nothing to take back.`);
  return actOnChoice(work, { id, intent: Intent.parse(intent) }, connection);
};

async function once(work: Work, id: string, answer: () => Promise<Outcome>): Promise<Outcome> {
  const answers = answersOf(work);
  const outcome = answers.get(id) ?? answer();
  answers.set(id, outcome);
  for (const old of [...answers.keys()].slice(0, -mostAnswers)) answers.delete(old);
  // A question is answered under the same id, and a failure may be tried again.
  const { action } = await outcome.catch(() => ({ action: 'ask' }));
  if (action === 'ask' || action === 'recall' || action === 'status') answers.delete(id);
  return outcome;
}

/** After a restart, the record still shows which requests sent a message or made a task. */
async function alreadySaid(
  work: Work,
  id: string,
): Promise<Extract<Step, { action: 'continue' }> | undefined> {
  for (const { store } of await work.projects.all()) {
    const message = store.get('message', id);
    const task = store.get('task', message?.taskId ?? id);
    const run = message && store.get('run', message.runId);
    if (task)
      return {
        action: 'continue',
        task: task.number,
        run: run?.number,
        instruction: message?.text || undefined,
      };
  }
  return undefined;
}

/** Does the steps in order, up to the first that sets an agent to work. The rest wait for its turn. */
async function takeSteps(
  work: Work,
  { next = [], ...first }: Intent,
  request: Request,
  connection: Connection,
): Promise<Outcome> {
  const focus = focusOf(work, request)?.task;
  for (const step of next) requireAllowed(step, connection.caller);
  const summaries: Text[] = [];
  const undos: Step[] = [];
  for (let [step, rest, at] = [first, next, 0]; ; at++) {
    const id = at === 0 ? request.id : `${request.id.slice(0, 70)}-${at}`;
    const { undoneBy, ...outcome } =
      step.action === 'step'
        ? { ...(await settle(work, step, connection)), undoneBy: undefined }
        : await act(work, step, { ...request, id }, connection);
    summaries.push(outcome.summary);
    if (first.action !== 'undo') undos.unshift(...[undoOf(outcome, id, focus) ?? [], undoneBy ?? []].flat());

    if (outcome.action === 'new')
      rest = rest.map((each) =>
        'task' in each && each.task === newTask ? { ...each, task: outcome.task } : each,
      );
    const [following, ...later] = rest;
    const sent =
      'warnings' in outcome && step.action !== 'undo' && outcome.message?.state !== 'noted'
        ? outcome
        : undefined;
    if (following && !sent?.message) {
      request = { ...request, interrupted: step.action === 'stop' };
      [step, rest] = [following, later];
      continue;
    }
    const offers = [...(outcome.offers ?? [])];
    if (following && sent?.message) {
      const pending = {
        id: `${id.slice(0, 70)}-then`,
        task: sent.task,
        message: String(sent.message.id),
        steps: rest,
        caller: connection.caller,
      };
      change(work, pending.task, (all) => [...all.filter((each) => each.id !== pending.id), pending]);
      const {
        label,
        offers: [cancel],
      } = await describePending(work, pending);
      summaries.push(msg`When that turn has ended well: ${label}.`);
      offers.push(cancel);
      undos.unshift(cancel.intent);
    }
    const [undo, ...more] = undos;
    if (undo) offers.unshift({ intent: { ...undo, next: more }, label: msg`Undo`, detail: '' });
    return { ...outcome, summary: joined(summaries), offers };
  }
}

export const listPending: Operation<'words.pending'> = async (work) => {
  const described = await Promise.allSettled(
    pendingOf(work)
      .get()
      .pending.map((each) => describePending(work, each)),
  );
  // A step for a task that was deleted has nothing to show.
  return described.flatMap((each) =>
    each.status === 'fulfilled' ? { ...each.value, offers: [...each.value.offers] } : [],
  );
};

async function describePending(work: Work, { id, task, steps }: Pending) {
  const label = await describeSteps(work, steps);
  const offer = (name: Text, run: boolean) => ({
    intent: { action: 'step', task, pending: id, run } as const,
    label: name,
    detail: label,
  });
  return {
    id,
    task,
    label,
    offers: [offer(msg`Cancel the next step`, false), offer(msg`Do it now`, true)] as const,
  };
}

/** Cancels pending steps, or does them without waiting. */
async function settle(
  work: Work,
  { task, pending: id, run }: Extract<Step, { action: 'step' }>,
  connection: Connection,
): Promise<Outcome> {
  const pending = pendingOf(work)
    .get()
    .pending.find((each) => each.id === id);
  const [first, ...next] = pending?.steps ?? [];
  change(work, task, (all) => all.filter((each) => each.id !== id));
  if (first && run) return takeSteps(work, { ...first, next }, { id }, connection);
  return {
    action: 'step',
    task,
    warnings: [],
    summary: first ? msg`The next step is cancelled.` : msg`That step no longer waits.`,
  };
}

function change(work: Work, task: number, to: (all: Pending[]) => Pending[]): void {
  const file = pendingOf(work);
  watchPendingSteps(work);
  file.set({ pending: to(file.get().pending) });
  work.projects.changes.emit(task);
}

/** Does each pending step once its turn has ended well, also if that was while no owner ran. */
export const watchPendingSteps = perWork((work) => {
  const underWay = new Set<string>();
  const look = (task?: number) => {
    for (const pending of pendingOf(work).get().pending) {
      if (task !== undefined && task !== pending.task) continue;
      proceedIfReady(work, pending, underWay).catch((error: unknown) =>
        work.options.log.warn(`A pending step: ${messageOf(error)}`),
      );
    }
  };
  work.projects.changes.add(look);
  look();
  return underWay;
});

async function proceedIfReady(work: Work, pending: Pending, underWay: Set<string>): Promise<void> {
  const context = await work.projects.findTask(pending.task);
  const {
    id,
    steps: [first, ...next],
    caller,
  } = pending;
  const message = context?.project.store.get('message', pending.message);
  const run = message && context?.project.store.get('run', message.runId);
  if (
    !context ||
    !run ||
    !first ||
    underWay.has(id) ||
    !pendingOf(work)
      .get()
      .pending.some((each) => each.id === id)
  )
    return;
  const { store } = context.project;
  const endedWell =
    store.get('turn', message.turnId ?? '')?.state === 'completed' && !message.amendment?.forgotten;
  const state = readRun(store, run);
  // Nothing is closed, reviewed or pushed over a check that runs or fails. Words for the agent need not wait for it.
  const check = first.action === 'continue' ? undefined : checkMarkOf(state, runsOf(context))?.state;
  if (
    !endedWell ||
    isBusy(state.standing) ||
    check === 'running' ||
    check === 'failed' ||
    context.task.status !== 'open'
  )
    return;

  underWay.add(id);
  // "Review it, then fix whatever it finds": the findings exist only now.
  const fixes =
    first.action === 'continue' &&
    first.instruction !== undefined &&
    run.role === 'review' &&
    openFindingCount(context) > 0;
  const step: Step = fixes ? { action: 'findings', task: first.task, instruction: first.instruction } : first;
  // It is struck off only afterwards. If the owner dies in between, its id keeps it from being done twice.
  const said = await takeSteps(
    work,
    { ...step, next },
    { id },
    { caller, send: () => Promise.resolve() },
  ).then(
    ({ summary }) => (change(work, pending.task, (all) => all.filter((each) => each.id !== id)), summary),
    (error: unknown) => msg`The next step failed, and still waits: ${textOf(error)}`,
  );
  work.notices.tell(context, run, said);
}
