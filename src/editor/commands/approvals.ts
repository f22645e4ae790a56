import { CancellationError, Disposable, window, type Command, type QuickPickItem } from 'vscode';
import type { ApprovalSummary } from '../../contract/summaries';
import { choicesOf, type Answer, type Ask } from '../../model/approval';
import { dotted, oneLine } from '../../model/text';
import { requireTrust } from '../connection/workspace';
import { openPage } from '../documents/text-pages';
import type { Services } from '../services';
import { coalesced } from '../ui/coalesced';
import { inert, inertLine, t, taskName } from '../ui/labels';
import { confirm, flash, nothingToDo, toast, toastUntil } from '../ui/notifications';
import { pick, pickIfSeveral } from '../ui/rows';
import { action, perform, type Subject } from '../ui/subject';

/** A notification folds white space and cuts long text, so only a short plain line is shown there exactly. */
const fitsToast = ({ command, directory }: ApprovalSummary) =>
  command.length + directory.length <= 240 && !/[^\S ]| {2}/.test(command);

/** A dialog does not scroll on every system. */
const fitsDialog = ({ command }: ApprovalSummary) =>
  command.length <= 1200 && command.split('\n').length <= 20;

/** Allow is offered only beside the whole of what is asked. */
export function announceApproval(services: Services, approval: ApprovalSummary): void {
  const { ask, command, directory } = approval;
  const { answers, terminal } = buttonsOf(services, approval);
  const open = action(t`Answer…`, 'devam.answer', { approval: approval.id });
  const head = headOf(approval);
  const show = (text: string, ...actions: Command[]) => toastWhilePending(services, approval, text, actions);
  if (ask.kind === 'terminal') {
    show(t`${head} ${oneLine(command, 300)} Only its terminal can answer this.`, terminal);
  } else if (ask.kind === 'questions') {
    show(`${head} ${oneLine(ask.questions[0]?.text ?? '', 300)}`, open, terminal);
  } else if (ask.kind === 'plan') {
    const back = action(t`Send Back…`, 'devam.deny', { approval: approval.id });
    show(head, { ...open, title: t`Read the Plan` }, back);
  } else if (fitsToast(approval)) {
    show(t`${head} “${command}” in ${directory}`, ...answers, terminal);
  } else {
    show(t`${head} something too long to show here.`, open, terminal);
  }
}

/** The way to take down the notification of each approval that has one. */
const withdrawals = new Map<string, () => void>();

/** The notification goes once the approval is answered anywhere, or the person turns to the terminal that asks. */
function toastWhilePending(
  { devam, terminals, errors }: Services,
  { id, task, run }: ApprovalSummary,
  text: string,
  actions: Command[],
): void {
  withdrawals.get(id)?.();
  const withdrawn = new Promise<void>((resolve) => withdrawals.set(id, resolve));
  const withdraw = withdrawals.get(id);
  const check = coalesced(async () => {
    const listed = await devam.call('approval.list', {});
    if (!listed.some((each) => each.id === id && each.state === 'pending')) withdraw?.();
  });
  const listening = Disposable.from(
    devam.onEvent((event) => {
      if (event.type === 'changed' && (event.tasks?.includes(task) ?? true)) errors.quietly(check());
    }),
    terminals.onAttention(
      () => terminals.watched?.task === task && terminals.watched.run === run && withdraw?.(),
    ),
  );
  errors.quietly(check());
  void toastUntil(withdrawn, text, ...actions).then(() => {
    listening.dispose();
    if (withdrawals.get(id) === withdraw) withdrawals.delete(id);
  });
}

export async function answer(services: Services, subject: Subject): Promise<void> {
  const approval = await pendingApproval(services, subject);
  const { ask, task, id } = approval;
  const { answers, terminal } = buttonsOf(services, approval);

  const { decision, choice } = subject;
  if (choice === 'always') await confirmRule(approval);
  if (decision) return send(services, approval, { decision, choice });
  if (ask.kind === 'terminal') await perform(terminal);
  // The page draws its Markdown, and has its answers.
  else if (ask.kind === 'plan') services.taskPages.open({ task });
  else if (ask.kind === 'questions') {
    await send(services, approval, await askQuestions(headOf(approval), ask.questions));
  } else if (fitsDialog(approval)) {
    const detail = `${inert(approval.command)}\n\n${t`in ${inert(approval.directory)}`}`;
    const chosen = await window.showWarningMessage(
      headOf(approval),
      { modal: true, detail },
      ...answers,
      terminal,
    );
    if (chosen) await perform(chosen);
  } else {
    await openPage({ kind: 'approval', task, approval: id });
    toastWhilePending(services, approval, t`${headOf(approval)} what is now open in the editor.`, [
      ...answers,
      terminal,
    ]);
  }
}

export async function deny(services: Services, subject: Subject): Promise<void> {
  const approval = await pendingApproval(services, subject);
  const reason = await window.showInputBox({
    title: approval.ask.kind === 'plan' ? t`Send the Plan Back` : t`Deny ${inertLine(approval.command)}`,
    placeHolder: t`Tell the agent why, or just press Enter`,
  });
  if (reason !== undefined) await send(services, approval, { decision: 'deny', reason: reason || undefined });
}

/** A button has no room for what the rule would cover, so that is shown whole first. */
function confirmRule({ ask }: ApprovalSummary): Promise<void> {
  const always = choicesOf(ask).find(({ answer }) => answer.choice === 'always');
  return confirm(t`Stop asking about this?`, inert(t(always?.label ?? '')), t`Always Allow`);
}

/** Lists what is allowed without asking. Choosing a rule revokes it. */
export async function showRules({ devam }: Services, { task }: Subject): Promise<void> {
  const rows = (await devam.call('rule.list', { task })).map((rule) => ({
    rule,
    label: inertLine(rule.covers, 300),
    detail: dotted(taskName({ number: rule.task, title: rule.title }, 60), t`applied ${rule.applied} times`),
  }));
  if (rows.length === 0) nothingToDo(t`Nothing is always allowed.`);
  const chosen = await pick(rows, {
    title: t`Always-Allow Rules`,
    placeHolder: t`Enter revokes a rule`,
  });
  await devam.call('rule.revoke', { rule: chosen.rule.id });
  flash(t`Revoked. The agent will ask again.`);
}

async function send(services: Services, approval: ApprovalSummary, given: Answer): Promise<void> {
  const { state } = await services.devam.call('approval.answer', { approval: approval.id, answer: given });
  if (state === 'resolved') flash(t`${approval.agentName} took your answer.`);
  else
    toast(
      'warning',
      t`${approval.agentName} has not taken your answer yet.`,
      buttonsOf(services, approval).terminal,
    );
}

async function pendingApproval({ devam }: Services, subject: Subject): Promise<ApprovalSummary> {
  requireTrust();
  const pending = (await devam.call('approval.list', {})).filter(({ id, task, run }) =>
    subject.approval
      ? id === subject.approval
      : task === (subject.task ?? task) && run === (subject.run ?? run),
  );
  if (pending.length === 0) {
    nothingToDo(subject.approval ? t`This no longer waits for an answer.` : t`No agent waits for an answer.`);
  }
  const rows = pending.map((approval) => ({
    approval,
    label: inertLine(approval.command),
    description: headOf(approval),
  }));
  return (await pickIfSeveral(rows, t`Which request?`)).approval;
}

function headOf({ task, title, agentName, ask }: ApprovalSummary): string {
  const [name, agent] = [taskName({ number: task, title }, 50), inertLine(agentName)];
  if (ask.kind === 'plan') return t`${name}: ${agent} has a plan.`;
  if (ask.kind === 'command') return t`${name}: ${agent} wants to run`;
  if (ask.kind === 'questions' || ask.kind === 'terminal') return t`${name}: ${agent} asks:`;
  return t`${name}: ${agent} asks you to allow`;
}

/** A button for each answer that the agent offers, and one for its terminal. */
function buttonsOf({ overview }: Services, { id, task, run, ask }: ApprovalSummary) {
  return {
    answers: choicesOf(ask).map(({ label, answer }) =>
      action(answer.choice === 'always' ? t`Always Allow…` : inertLine(t(label), 30), 'devam.answer', {
        approval: id,
        ...answer,
      }),
    ),
    terminal: action(
      overview.liveRun(task, run)?.conversation ? t`Open` : t`Open Terminal`,
      'devam.showRun',
      { task, run },
    ),
  };
}

type Questions = Extract<Ask, { kind: 'questions' }>['questions'];

/** Asks each question in turn. Leaving one unanswered cancels. */
async function askQuestions(asker: string, questions: Questions): Promise<Answer> {
  const choices: string[][] = [];
  let freeText: true | undefined;
  for (const { text, options, multiple } of questions) {
    const rows: (QuickPickItem & { choice?: string })[] = [
      ...options.map(({ label, description }) => ({
        label: inertLine(label, 200),
        detail: description && inertLine(description, 300),
        choice: label,
      })),
      { label: t`In your own words…`, alwaysShow: true },
    ];
    const shown = { title: inert(text), placeHolder: asker, ignoreFocusOut: true };
    const picked = [(await window.showQuickPick(rows, { ...shown, canPickMany: multiple })) ?? []].flat();
    const labels = picked.flatMap(({ choice }) => choice ?? []);
    if (labels.length < picked.length) {
      const own = (await window.showInputBox(shown))?.trim();
      if (!own) throw new CancellationError();
      labels.push(own);
      freeText = true;
    }
    if (labels.length === 0) throw new CancellationError();
    choices.push(labels);
  }
  return { decision: 'choose', choices, freeText };
}
