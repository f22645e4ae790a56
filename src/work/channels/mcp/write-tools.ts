import { DevamError } from '../../../model/errors';
import { limits } from '../../../model/limits';
import { oneLine } from '../../../model/text';
import { put } from '../../../store/change';
import { recordedAgent } from '../../core/agents';
import { checkNotes } from '../../core/check-text';
import { freshTask } from '../../core/task-state';
import type { Operation } from '../../core/work';
import { byAuthor, signed } from '../../memory/agent-notes';
import { addFinding } from '../../review/edit-findings';
import { spreadNews } from '../../runs/sync-keeper';
import { announceProposal, newTask, proposalBy } from '../../tasks/create-task';
import { resolveMcpCaller, resolveTask } from './mcp-caller';

/** The rest of a task's notes is kept for the person. */
const agentsShare = limits.notesLength / 2;
/** More than anyone will go through, and a stop to an agent in a loop. */
const mostOpenFindings = 200;
const mostAgentLines = 200;

/** The same note from the same run is kept once, so the request can be repeated. */
export const addAgentNote: Operation<'mcp.add_note'> = async (work, { task: number, text }, { caller }) => {
  const { context, name } = await resolveTask(work, caller, number);
  requireWords(text);
  const task = freshTask(context);
  const note = signed(name, text);
  const { agents } = byAuthor(task.notes);
  if (!agents.includes(note)) {
    if ([...agents, note].join('\n').length > agentsShare)
      throw new DevamError(
        'too-large',
        `#${task.number} has no room for more agents' notes. Put it in your answer.`,
      );
    const notes = `${task.notes}${/[^\n]$/.test(task.notes) ? '\n' : ''}${note}\n`;
    checkNotes(notes);
    context.project.commit(task, [put('task', { ...task, notes })]);
  }
  return `Noted under #${task.number}, as yours. Later runs of the task will be told.`;
};

/** An agent's decision or dead end. It reaches the project only when the person accepts the proposal. */
export const addAgentMemory: Operation<'mcp.add_memory'> = async (work, input, { caller }) => {
  const { context, own, name } = await resolveTask(work, caller, input.task);
  const { project, task } = context;
  requireWords(input.text);
  const text = oneLine(input.text, input.text.length);
  const earlier = project.store.find('fact', { taskId: task.id, kind: ['decision', 'dead-end'] });
  // A repeat adds nothing, and so cannot bring back a line that the person has had forgotten.
  if (!earlier.some((fact) => fact.text === text)) {
    if (earlier.length >= mostAgentLines)
      throw new DevamError(
        'too-large',
        `#${task.number} has ${mostAgentLines} such lines. Put it in your answer.`,
      );
    const turn = own && project.store.first('turn', { runId: own.id }, { order: '-number' });
    const { id, kind, forProject: proposed } = input;
    const owners = { taskId: task.id, runId: own?.id, turnId: turn?.id };
    const agent = oneLine(own ? recordedAgent(project.entry(), own.agent).name : name, 80);
    project.commit(task, [
      put('fact', { id, ...owners, kind, agent, text, proposed, createdAt: work.options.now() }),
    ]);
    await spreadNews(work, project, task.id);
  }
  return `Remembered under #${task.number}, as yours.${input.forProject ? ' The person decides whether the project keeps it.' : ''}`;
};

/** The record can name only one of the task's own runs as a finding's author. Anyone else's is signed. */
export const addAgentFinding: Operation<'mcp.add_finding'> = async (work, input, connection) => {
  const { context, own, name } = await resolveTask(work, connection.caller, input.task);
  const { project, task } = context;
  requireWords(input.text);
  if (project.store.count('finding', { taskId: task.id, state: 'open' }) >= mostOpenFindings)
    throw new DevamError(
      'too-large',
      `#${task.number} has ${mostOpenFindings} open findings. Put it in your answer.`,
    );

  const text = own ? input.text : signed(name, input.text);
  await addFinding(work, { ...input, task: task.number, by: own?.number, text }, connection);
  const added = project.store.get('finding', input.id);
  if (added?.ticked && added.text === text)
    project.commit(task, [put('finding', { ...added, ticked: false })]);
  return `Added to the findings of #${task.number}. The person chooses which are sent to the author.`;
};

/** The same proposal is kept once, so one that the person has declined does not come back. */
export const proposeTask: Operation<'mcp.propose_task'> = async (work, { id, goal, after }, { caller }) => {
  const { project, run } = await resolveMcpCaller(work, caller);
  requireWords(goal);
  const earlier = after === undefined ? undefined : (await resolveTask(work, caller, after)).context.task;
  const same = project.store.first('task', { goal, proposed: true }) ?? project.store.get('task', id);
  if (same) return `That was proposed already, as #${same.number}.`;

  const own = run && project.store.get('task', run.taskId);
  const name = own
    ? `${recordedAgent(project.entry(), run.agent).name} (#${own.number})`
    : (caller.name ?? 'an MCP client');
  const directory = own?.directory ?? project.entry().root;
  const fields = {
    id,
    goal,
    directory,
    after: earlier?.repeats ? undefined : earlier?.id,
    ...proposalBy(project, oneLine(name, 80)),
  };
  const task = newTask(work, fields);
  project.commit(task, [put('task', task)]);
  announceProposal(work, { project, task });
  return `Proposed as #${task.number}. It waits for the person, so go on with your own task.`;
};

function requireWords(text: string): void {
  if (!text.trim()) throw new DevamError('bad-input', 'The text is empty, so nothing was added.');
}
