import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import { plural } from '../../model/text';
import { briefOf } from '../briefs/brief';
import { fileList, nameOfRun, paragraphs, quote } from '../briefs/prose';
import { answerForAgents, headOf } from '../findings/describe-findings';
import type { Held } from '../projects/open-project';
import { authorOf, runNamed } from '../reading/runs-of';
import { summariseTask } from '../reading/task-summary';
import type { Operation } from '../work';
import { askedAbout } from './asker';
import { pageOf } from './page-of';

export const readRecord: Operation<'asking.record'> = async (
  work,
  { task, run, turn, offset },
  { caller },
) => {
  const { held, own } = await askedAbout(work, caller, task);
  if (run === undefined && turn === undefined) return pageOf(tellTask(held, own), offset);
  const meant = run === undefined && own ? authorOf(held, own) : runNamed(held, run);
  return pageOf(tellTurn(held, meant, turn), offset);
};

function tellTask(held: Held, own: Run | undefined): string {
  const { status, runs } = summariseTask(held);
  const lines = runs.map(({ number, agentName, role, standing, turnCount }) => {
    const you = number === own?.number ? ' (you)' : '';
    return `- Run ${number}${you}: ${agentName}, ${role}, ${standing}, ${plural(turnCount, 'turn')}`;
  });
  const findings = held.project.store.find('finding', { taskId: held.task.id, state: 'open' });
  return paragraphs(
    `This task is ${status}. In its record, "I" is the person whose task it is.`,
    briefOf(held),
    runs.length > 0 && `## Runs\n\n${lines.join('\n')}`,
    findings.length > 0 && `## Open findings\n\n${findings.map((each) => `- ${headOf(each)}`).join('\n')}`,
  );
}

/** One turn, uncut: the run's latest when none is named. */
function tellTurn({ project }: Held, run: Run, number: number | undefined): string {
  const { store } = project;
  const runId = run.id;
  const turn = store.first('turn', number === undefined ? { runId } : { runId, number }, {
    order: '-number',
  });
  if (!turn) {
    const has = plural(store.count('turn', { runId }), 'turn');
    throw new DevamError('not-found', `Run ${run.number} has no such turn. It has ${has}.`);
  }
  const messages = store.pick('message', ['text'], { runId, turnId: turn.id }).filter(({ text }) => text);
  const files = store.pick('file', ['path'], { turnId: turn.id });
  const answer = answerForAgents(project, run, turn);
  return paragraphs(
    `# ${nameOfRun(project, run)}, turn ${turn.number}: ${turn.state}, ${new Date(turn.startedAt).toISOString()}`,
    ...messages.map(({ text }) => `The person said:\n${quote(text, Infinity)}`),
    answer && `It answered:\n${quote(answer, Infinity)}`,
    turn.failure && `It failed with:\n${quote(turn.failure.message, Infinity)}`,
    files.length > 0 && `It changed ${fileList(files, 200)}.`,
  );
}
