import {
  CommentMode,
  comments,
  CommentThreadCollapsibleState,
  Disposable,
  Range,
  window,
  workspace,
  type Comment,
  type CommentThread,
  type Uri,
} from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import type { FindingRecord } from '../../contract/task-record';
import { movedLine, type MovedLine } from '../../model/finding';
import { groupBy } from '../../model/group-by';
import { dotted, visible } from '../../model/text';
import type { OwnerConnection } from '../connection/owner-connection';
import { coalesced } from '../ui/coalesced';
import { authorName, severityName, t } from '../ui/labels';
import type { ErrorReporter } from '../ui/notifications';
import type { Subject } from '../ui/subject';
import { changeAt, type ChangeSide } from './change-files';

/** Findings as comments in every open diff. They are drawn from the record alone, so a reload loses none. */
export function showFindings({
  devam,
  errors,
}: {
  devam: OwnerConnection;
  errors: ErrorReporter;
}): Disposable[] {
  const threads = new FindingThreads(devam);
  const refresh = coalesced(() => threads.refresh());
  const refreshFor = ({ uri }: { uri: Uri }) => changeAt(uri) && errors.quietly(refresh());
  errors.quietly(refresh());
  return [
    new Disposable(() => threads.dispose()),
    workspace.onDidOpenTextDocument(refreshFor),
    workspace.onDidCloseTextDocument(refreshFor),
    window.onDidChangeActiveTextEditor((editor) => editor && refreshFor(editor.document)),
    window.onDidChangeVisibleTextEditors((editors) =>
      editors.forEach(({ document }) => refreshFor(document)),
    ),
    devam.onEvent((event) => {
      if (
        event.type === 'changed' &&
        openSides().some(({ side }) => event.tasks?.includes(side.task) ?? true)
      )
        errors.quietly(refresh());
    }),
  ];
}

function openSides(): { uri: Uri; side: ChangeSide }[] {
  return workspace.textDocuments.flatMap(({ uri }) => {
    const side = changeAt(uri);
    return side ? [{ uri, side }] : [];
  });
}

interface Shown {
  thread: CommentThread;
  place: MovedLine;
  /** What it was drawn from. Drawing again would undo the person's folding. */
  drawn?: string;
}

class FindingThreads {
  private readonly controller = comments.createCommentController('devam', t`Devam findings`);
  /** By finding. Each has one thread, however many diffs of its file are open, as the Comments panel lists every thread. */
  private readonly shown = new Map<string, Shown>();

  constructor(private readonly devam: OwnerConnection) {
    this.controller.options = { placeHolder: t`What should the agent change here?` };
    this.controller.commentingRangeProvider = {
      provideCommentingRanges({ uri, lineCount }) {
        const side = changeAt(uri);
        return side && 'hash' in side.content ? [new Range(0, 0, lineCount - 1, 0)] : [];
      },
    };
  }

  async refresh(): Promise<void> {
    // A task that cannot be read, such as a deleted one, has no threads. The others keep theirs.
    const byTask = [...groupBy(openSides(), ({ side }) => side.task)];
    const drawn = await Promise.allSettled(byTask.map(([task, documents]) => this.draw(task, documents)));
    const wanted = new Set(drawn.flatMap((each) => (each.status === 'fulfilled' ? each.value : [])));
    for (const [key, { thread }] of this.shown) {
      if (wanted.has(key)) continue;
      thread.dispose();
      this.shown.delete(key);
    }
  }

  dispose(): void {
    this.controller.dispose();
  }

  /** Returns the ids of the findings that have a thread now. A thread moves to the diff that is in sight. */
  private async draw(task: number, documents: { uri: Uri; side: ChangeSide }[]): Promise<string[]> {
    const [summary, findings] = await Promise.all([
      this.devam.call('task.summary', { task }),
      this.devam.call('findings.list', { task }),
    ]);
    const drawnIds = [];
    for (const finding of findings) {
      const earlier = this.shown.get(finding.id);
      const fitting = documents.filter(({ side }) => belongsOn(side, finding, summary));
      const document = mostInSight(fitting, earlier?.thread.uri);
      if (!document || !('hash' in document.side.content)) continue;

      const shown = sameUri(document.uri, earlier?.thread.uri)
        ? earlier
        : this.create(document.uri, await lineIn(this.devam, { task, ...document.side.content }, finding));
      if (!shown) continue;
      if (shown !== earlier) earlier?.thread.dispose();
      const drawn = JSON.stringify(finding);
      if (drawn !== shown.drawn) drawThread(shown.thread, { finding, task: summary, place: shown.place });
      this.shown.set(finding.id, { ...shown, drawn });
      drawnIds.push(finding.id);
    }
    return drawnIds;
  }

  private create(uri: Uri, place: MovedLine | undefined): Shown | undefined {
    if (!place) return undefined;
    const range = new Range(place.line - 1, 0, place.line - 1, 0);
    return { place, thread: this.controller.createCommentThread(uri, range, []) };
  }
}

/** One finding is one thread. Its comment is the `Subject` of the thread's buttons, and its body is never Markdown. */
function drawThread(
  thread: CommentThread,
  { finding, task, place }: { finding: FindingRecord; task: TaskSummary; place: MovedLine },
): void {
  const stage = finding.state !== 'open' ? 'sent' : finding.ticked ? 'ticked' : 'unticked';
  const stages = {
    unticked: t`Not ticked`,
    ticked: t`✓ Ticked, to be sent`,
    sent: t`Sent to the author`,
  };
  const comment: Comment & Subject = {
    task: task.number,
    run: finding.reviewer,
    finding: finding.id,
    author: { name: authorName(finding, task) },
    label: severityName(finding),
    body: visible(
      finding.latestRemark
        ? `${finding.text}\n\n${t`Reviewed again: ${finding.latestRemark}`}`
        : finding.text,
    ),
    mode: CommentMode.Preview,
  };
  const { Collapsed, Expanded } = CommentThreadCollapsibleState;
  thread.comments = [comment];
  thread.label = dotted(stages[stage], !place.intact && t`the line has changed since`);
  thread.contextValue = stage;
  thread.canReply = false;
  thread.collapsibleState = stage === 'sent' ? Collapsed : Expanded;
}

/**
 * Whether a finding shows on this side of a diff. It follows its file through later versions, but not into a rival's.
 * The side before the change shows only what the person wrote on those very contents.
 */
function belongsOn(side: ChangeSide, finding: FindingRecord, task: TaskSummary): boolean {
  const { path, anchor, reviewer, origin, state, run } = finding;
  if (!anchor || path !== side.path || !('hash' in side.content)) return false;
  if (state === 'dismissed' || state === 'resolved') return false;
  const directoryOf = (number: number) => task.runs.find((each) => each.number === number)?.directory;
  if (directoryOf(run) !== directoryOf(side.run)) return false;
  const isOwnOn = (hash: string | undefined) => !reviewer && !origin && anchor === hash;
  return side.side === 'before' ? isOwnOn(side.content.hash) : !isOwnOn(side.against);
}

/** A finding's line in the contents that `hash` names. */
export async function lineIn(
  devam: OwnerConnection,
  { task, hash }: { task: number; hash: string },
  { anchor, line }: FindingRecord,
): Promise<MovedLine | undefined> {
  if (!anchor || !line) return undefined;
  if (anchor === hash) return { line, intact: true };
  const read = async (contents: string) =>
    Buffer.from(await devam.call('changes.read', { task, hash: contents }), 'base64').toString();
  const [from, to] = await Promise.all([read(anchor), read(hash)]);
  return movedLine(from, to, line);
}

/** The active document, else a visible one, else the one that has the thread now, else the one that was opened last. */
function mostInSight<Document extends { uri: Uri }>(
  documents: Document[],
  current: Uri | undefined,
): Document | undefined {
  // A multi-file diff still counts as visible when another tab has taken its place.
  const editors = [window.activeTextEditor, ...window.visibleTextEditors];
  const ranked = [...editors.map((editor) => editor?.document.uri), current];
  return ranked.flatMap((uri) => documents.filter((each) => sameUri(each.uri, uri)))[0] ?? documents.at(-1);
}

function sameUri(one: Uri, other: Uri | undefined): boolean {
  return one.toString() === other?.toString();
}
