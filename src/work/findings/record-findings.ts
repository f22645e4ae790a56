import type { Finding } from '../../model/finding';
import type { Run } from '../../model/run';
import type { Turn } from '../../model/turn';
import { put, type Change } from '../../store/change';
import type { TaskContext } from '../core/projects';
import { anchorRemark, findingsIn } from './anchors';
import { findingLabel, reviewRequestOf } from './describe-findings';
import { parseFindings } from './parse-findings';
import { isSaidToStand, type Remark } from './parse-remark';

/**
 * What a reviewer's answer does to the findings: it adds new ones, repeats known ones, and resolves those that it was
 * asked to check and leaves out. A review with no structure is kept whole as one finding, and resolves nothing.
 */
export function recordFindings(context: TaskContext, reviewer: Run, turn: Turn): Change[] {
  const { taskId, answer = '' } = turn;
  const runId = reviewer.role === 'review' ? reviewer.follows?.runId : undefined;
  if (!runId || turn.state !== 'completed') return [];

  const at = turn.endedAt ?? turn.startedAt;
  const request = reviewRequestOf(context.project, turn);
  const known = findingsIn(context, reviewer.directory);
  const parsed = parseFindings(answer);
  const usedTool = known.some((finding) => listedIn(turn, finding));
  const whole: Remark[] = request && !parsed && !usedTool && answer.trim() ? [{ text: answer }] : [];
  // In mere conversation, a list is often an explanation.
  const listed = (parsed ?? whole).filter(({ severity }) => request ?? severity);
  const remarks = listed.map((remark) => anchorRemark(context, reviewer, remark, at));
  const pairs = pairUp(remarks, known, turn);

  const changed = remarks.flatMap((remark, index): Finding[] => {
    const earlier = pairs.get(remark);
    if (remark.fixed) return [];
    if (earlier) return [repeated(earlier, remark, { turn, request, at })];
    const { path, line, anchor, severity, text } = remark;
    const owners = { id: `${turn.id}-${index}`, taskId, runId, reviewerId: reviewer.id };
    return [{ ...owners, path, line, anchor, severity, text, state: 'open', ticked: false, createdAt: at }];
  });

  const namedInProse = (finding: Finding) =>
    !remarks.some((remark) => pairs.get(remark) === finding) && isSaidToStand(answer, findingLabel(finding));
  const stands = (finding: Finding) =>
    listedIn(turn, finding) || changed.some(({ id }) => id === finding.id) || namedInProse(finding);
  const resolved = known
    .filter((finding) => (parsed !== undefined || usedTool) && request?.includes(findingLabel(finding)))
    .filter((finding) => finding.state !== 'dismissed' && !stands(finding))
    .map((finding): Finding => ({ ...finding, state: 'resolved', ticked: false }));
  return [...resolved, ...changed].map((finding) => put('finding', finding));
}

type Located = Remark & Pick<Finding, 'anchor'>;

/** The known finding that a reviewer repeats with `add_finding`, brought up to date. Nothing, when the remark is new. */
export function repeatedByTool(
  context: TaskContext,
  reviewer: Run,
  remark: Located,
  at: number,
): Finding | undefined {
  const turn = context.project.store.first('turn', { runId: reviewer.id }, { order: '-number' });
  if (!turn) return undefined;
  // Two calls in one turn are two findings, unless they are the same in every way.
  const candidates = findingsIn(context, reviewer.directory).filter(
    (finding) => !listedIn(turn, finding) || (finding.text === remark.text && finding.line === remark.line),
  );
  const earlier = pairUp([remark], candidates, turn).get(remark);
  return earlier && repeated(earlier, remark, { turn, request: reviewRequestOf(context.project, turn), at });
}

/** Whether the turn's reviewer has already made or repeated the finding in this turn. */
function listedIn(turn: Turn, { reviewerId, createdAt, repeatedAt = 0 }: Finding): boolean {
  return repeatedAt >= turn.startedAt || (reviewerId === turn.runId && createdAt >= turn.startedAt);
}

/** A finding that a review lists again is open again, unless the person dismissed it. */
function repeated(
  finding: Finding,
  remark: Located,
  { turn, request, at }: { turn: Turn; request: string | undefined; at: number },
): Finding {
  const reopens = request !== undefined && finding.state !== 'dismissed' && !listedIn(turn, finding);
  const moved = remark.anchor !== undefined && remark.line !== undefined;
  const isNews = similarity(finding.text, remark.text) < 1;
  return {
    ...finding,
    ...(moved && { path: remark.path, line: remark.line, anchor: remark.anchor }),
    state: reopens ? 'open' : finding.state,
    latestRemark: isNews ? remark.text : finding.latestRemark,
    repeatedAt: at,
  };
}

/** Pairs each remark with the known finding that it is most like, if any. No finding is taken twice. */
function pairUp(remarks: Located[], known: Finding[], turn: Turn): Map<Located, Finding> {
  const ranked = remarks
    .flatMap((remark) => known.map((finding) => ({ remark, finding, rank: likeness(remark, finding, turn) })))
    .filter(({ rank }) => rank > 0)
    .sort((a, b) => b.rank - a.rank);
  const pairs = new Map<Located, Finding>();
  const taken = new Set<Finding>();
  for (const { remark, finding } of ranked) {
    if (pairs.has(remark) || taken.has(finding)) continue;
    pairs.set(remark, finding);
    taken.add(finding);
  }
  return pairs;
}

/** Lines apart at which two remarks can still be about the same code. */
const nearby = 2;
const leastSimilarity = 0.5;
/** A remark that is taken for a dismissed finding is never shown, so the match must be close. */
const leastSimilarityToDismissed = 0.85;

/** Zero for two different findings. A label counts most, then the words, then the nearer line. */
function likeness(remark: Located, finding: Finding, turn: Turn): number {
  if (remark.label === findingLabel(finding)) return 10;
  if (remark.path !== finding.path) return 0;
  const distance = Math.abs((remark.line ?? 0) - (finding.line ?? 0));
  const words = Math.max(
    similarity(remark.text, finding.text),
    similarity(remark.text, finding.latestRemark ?? ''),
  );
  const isSame =
    finding.state === 'dismissed'
      ? distance <= nearby && words >= leastSimilarityToDismissed
      : words === 1 ||
        (distance <= nearby && words >= leastSimilarity) ||
        // An answer often sums up, in other words, what was just recorded with the tool.
        (remark.line !== undefined && distance === 0 && listedIn(turn, finding));
  return isSame ? words + 1 / (2 + distance) : 0;
}

/** The share of words that two texts have in common, from 0 to 1. */
function similarity(a: string, b: string): number {
  const wordsOf = (text: string) => new Set(text.toLowerCase().match(/[\p{L}\d]+/gu));
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  return a === b ? 1 : (2 * shared) / (ours.size + theirs.size || 1);
}
