import path from 'node:path';
import * as z from 'zod';
import type { AgentReport, PlanStep } from '../../model/memory';
import { checkReport } from '../checks';
import { optional } from './hooks';
import { namesIn, readJson } from './status';

const text = optional(z.string());
const states = { pending: 'todo', in_progress: 'doing', completed: 'done' } as const;
const Status = z.enum(['pending', 'in_progress', 'completed']);
const Task = z.object({ id: z.string(), subject: z.string(), status: Status.catch('pending') });
const Input = z.object({
  command: text,
  plan: text,
  todos: optional(z.array(z.object({ content: z.string(), status: Status }))),
  taskId: text,
  subject: text,
  status: optional(z.enum([...Status.options, 'deleted'])),
});
const Result = z
  .object({ stdout: text, stderr: text, backgroundTaskId: text, plan: text, task: optional(Task) })
  .catch({});

/** Reads plans, to-do lists and checks out of one conversation's tool calls, which must come in order. */
export class ToolReports {
  private readonly tasks = new Map<string, PlanStep>();

  /** `result` is a hook's `tool_response`, or a transcript's `toolUseResult`. Only for a call that succeeded. */
  succeeded(tool: string, given: Record<string, unknown>, response: unknown): AgentReport | undefined {
    const [input, result] = [Input.parse(given), Result.parse(response)];
    switch (tool) {
      case 'Bash':
      case 'PowerShell': {
        const output = [result.stdout, result.stderr].filter(Boolean).join('\n');
        return result.backgroundTaskId ? undefined : checkReport(input.command ?? '', true, output);
      }
      case 'ExitPlanMode': {
        const plan = result.plan ?? input.plan;
        return plan ? { kind: 'plan', text: plan } : undefined;
      }
      case 'TodoWrite':
        return (
          input.todos && {
            kind: 'steps',
            steps: input.todos.map(({ content, status }) => ({ text: content, state: states[status] })),
          }
        );
      case 'TaskCreate':
        // Claude Code begins a new list once the last one is done.
        if ([...this.tasks.values()].every(({ state }) => state === 'done')) this.tasks.clear();
        return result.task && this.setTask(result.task.id, { text: result.task.subject, state: 'todo' });
      case 'TaskUpdate': {
        const { taskId = '', subject, status } = input;
        const task = this.tasks.get(taskId);
        if (!task) return undefined;
        if (status === 'deleted') return this.setTask(taskId, undefined);
        return this.setTask(taskId, {
          text: subject ?? task.text,
          state: status ? states[status] : task.state,
        });
      }
      default:
        return undefined;
    }
  }

  failed(tool: string, input: Record<string, unknown>, error: string): AgentReport | undefined {
    const ran = (tool === 'Bash' || tool === 'PowerShell') && error.startsWith('Exit code');
    return ran ? checkReport(Input.parse(input).command ?? '', false, error) : undefined;
  }

  /** A resumed conversation goes on with the list that Claude Code keeps in `<config>/tasks/<id>`. */
  loadTasks(configDirectory: string, conversationId: string): void {
    const folder = path.join(configDirectory, 'tasks', conversationId);
    for (const name of namesIn(folder).sort((a, b) => parseInt(a) - parseInt(b))) {
      const task = readJson(path.join(folder, name), Task);
      if (task) this.tasks.set(task.id, { text: task.subject, state: states[task.status] });
    }
  }

  private setTask(id: string, task: PlanStep | undefined): AgentReport {
    if (task) this.tasks.set(id, task);
    else this.tasks.delete(id);
    return { kind: 'steps', steps: [...this.tasks.values()] };
  }
}

/** A compaction's summary, without the model's analysis before it or the frame that a transcript has round it. */
export function summaryReport(summary: string): AgentReport {
  const inner = /<summary>(.*)<\/summary>/s.exec(summary)?.[1] ?? summary;
  const text = inner
    .replace(/^This session is being continued.*?\n+(?:Summary:\n)?/s, '')
    .replace(
      /\n+(?:If you need specific details from before compaction|Continue the conversation from where).*/s,
      '',
    );
  return { kind: 'summary', text: text.trim() };
}
