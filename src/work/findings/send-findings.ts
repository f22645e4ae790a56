import { DevamError } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { successorOf } from '../../model/run';
import { cut, oneLine, plural } from '../../model/text';
import { put } from '../../store/change';
import { isSigned } from '../asking/signature';
import { fenced, paragraphs, quote } from '../briefs/prose';
import type { Held } from '../projects/open-project';
import { runsOf } from '../reading/runs-of';
import { sendTo } from '../runs/continue-run';
import { checkMessage } from '../tasks/check-text';
import { seenChanges } from '../tasks/mark-seen';
import type { Operation } from '../work';
import { linesAt } from './anchored';

const linesAround = 3;
const findingLength = 20_000;

/** Sends findings to the run that they are about, as one message with the code around each. */
export const sendFindings: Operation<'findings.send'> = async (
  work,
  { id, task, findings: ids, text = '' },
  visitor,
) => {
  if (text) checkMessage(text);
  const held = await work.projects.task(task);
  const { store } = held.project;
  const repeated = store.get('message', id);
  if (repeated)
    return sendTo(work, held, { run: store.get('run', repeated.runId)?.number, words: repeated }, visitor);

  const open = store.find('finding', { taskId: held.task.id, state: 'open' });
  const chosen = open.filter((finding) => (ids ? ids.includes(finding.id) : finding.ticked));
  const runs = runsOf(held);
  const recipients = chosen.map(({ runId }) => successorOf(store.get('run', runId), runs)?.number);
  const [author, ...others] = new Set(recipients);
  if (chosen.length === 0)
    throw new DevamError('bad-input', `No open finding of #${task} is chosen. Tick the ones to send.`);
  const stray = ids?.find((each) => !chosen.some((finding) => finding.id === each));
  if (stray)
    throw new DevamError('not-found', `#${task} has no open finding ${oneLine(stray)}. Nothing was sent.`);
  if (others.length > 0)
    throw new DevamError('bad-input', 'These findings are about different attempts. Send each its own.');

  const preamble = paragraphs(
    `Please fix ${chosen.length === 1 ? 'this finding' : `these ${plural(chosen.length, 'finding')}`} from a review of your changes.`,
    ...(await Promise.all(chosen.map((finding, at) => tell(held, finding, at + 1)))),
    `Say what you did about each, or why it should stay.${text && ' Also, from me:'}`,
  );
  checkMessage(preamble);
  const reviewers = runs.filter((run) => chosen.some(({ reviewerId }) => reviewerId === run.id));
  const along = [
    ...chosen.map((finding) => put('finding', { ...finding, state: 'sent', ticked: false })),
    ...seenChanges(held, reviewers),
  ];
  const words = { id, text, preamble, along, route: plural(chosen.length, 'finding') };
  return sendTo(work, held, { run: author, words }, visitor);
};

/** A finding on one line: "[high] auth.ts:88 open redirect". */
export function headOf(finding: Finding): string {
  return `${placeOf(finding)} ${oneLine(finding.text, 200)}`.trim();
}

function placeOf({ severity, path, line }: Finding): string {
  const place = path && `${oneLine(path, 300)}${line ? `:${line}` : ''}`;
  return [severity && `[${severity}]`, place].filter(Boolean).join(' ');
}

async function tell({ project }: Held, finding: Finding, number: number): Promise<string> {
  const lines = await linesAt(project, finding);
  const { line = 0 } = finding;
  const first = Math.max(1, line - linesAround);
  const code = lines
    ?.slice(first - 1, line + linesAround)
    .map((text, at) => `${first + at === line ? '>' : ' '} ${first + at}  ${cut(text, 300)}`);
  const mine = !finding.reviewerId && !isSigned(finding.text);
  const heading = `### ${number}. ${placeOf(finding) || 'In general'}${mine ? ' (from me)' : ''}`;
  return paragraphs(heading, quote(finding.text, findingLength), code && fenced(code.join('\n')));
}
