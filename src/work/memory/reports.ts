import type { AgentReport, Fact } from '../../model/memory';
import type { Run } from '../../model/run';
import { cut, oneLine } from '../../model/text';
import { newId } from '../../platform/ids';
import { put, type Change } from '../../store/change';
import { recordedAgent } from '../core/agents';
import type { OpenProject } from '../core/projects';

const most = { text: 30_000, output: 2000, steps: 100 };

/** Keeps an agent's report in place of the run's last one of that kind, or of that check. `by` names another source. */
export function recordReport(
  project: OpenProject,
  run: Run,
  report: AgentReport,
  { at, turnId = latestTurnId(project, run), by }: { at: number; turnId?: string; by?: string },
): Change[] {
  const content = contentOf(report);
  const commandOf = ({ text }: Pick<Fact, 'text'>) => (report.kind === 'check' ? text.split('\n', 1)[0] : '');
  const earlier = project.store
    .find('fact', { taskId: run.taskId, runId: run.id, kind: report.kind })
    .find((fact) => commandOf(fact) === commandOf(content));
  const id = earlier?.id ?? newId();
  const amendment = earlier?.text === content.text ? earlier.amendment : undefined;
  const agent = by ?? recordedAgent(project.entry(), run.agent).name;
  const place = { taskId: run.taskId, runId: run.id, turnId };
  return [put('fact', { id, ...place, kind: report.kind, agent, ...content, amendment, createdAt: at })];
}

function contentOf(report: AgentReport): Pick<Fact, 'text' | 'steps' | 'passed'> {
  if (report.kind === 'check') {
    const output = report.output.trim();
    const half = most.output / 2;
    const kept =
      output.length > most.output ? `${output.slice(0, half)}\n[…]\n${output.slice(-half)}` : output;
    const text = `${oneLine(report.command, 300)}\n${kept}`;
    return { text, passed: report.passed };
  }
  if (report.kind !== 'steps') return { text: cut(report.text.trim(), most.text) };
  const steps = report.steps.slice(0, most.steps).map((step) => ({ ...step, text: oneLine(step.text, 300) }));
  return { text: steps.map(({ text }) => text).join('\n'), steps };
}

function latestTurnId({ store }: OpenProject, run: Run): string | undefined {
  return store.pick('turn', ['id'], { runId: run.id }, { order: '-number', limit: 1 })[0]?.id;
}
