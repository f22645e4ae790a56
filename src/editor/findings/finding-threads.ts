import { comments, l10n, Range, workspace, type CommentThread, Disposable, type Uri } from 'vscode';
import { groupBy } from '../../model/group-by';
import { coalesced } from '../connection/coalesced';
import type { Link } from '../connection/link';
import { changeAt, type ChangeSide } from '../diffs/change-uri';
import type { Services } from '../services';
import { drawThread } from './draw-thread';
import type { MovedLine } from './moved-line';
import { belongsOn, lineIn } from './place-finding';

/** Findings as comments in every open diff. They are drawn from the record alone, so a reload loses none. */
export function showFindings({ devam, errors }: Services): Disposable[] {
  const threads = new FindingThreads(devam);
  const refresh = coalesced(() => threads.refresh());
  const refreshFor = ({ uri }: { uri: Uri }) => changeAt(uri) && errors.quietly(refresh());
  errors.quietly(refresh());
  return [
    new Disposable(() => threads.dispose()),
    workspace.onDidOpenTextDocument(refreshFor),
    workspace.onDidCloseTextDocument(refreshFor),
    devam.onEvent(({ type }) => type === 'changed' && errors.quietly(refresh())),
  ];
}

interface Shown {
  thread: CommentThread;
  place: MovedLine;
  /** What it was drawn from. Drawing again would undo the person's folding. */
  drawn?: string;
}

class FindingThreads {
  private readonly controller = comments.createCommentController('devam', l10n.t('Devam findings'));
  /** By finding and document. */
  private readonly shown = new Map<string, Shown>();

  constructor(private readonly devam: Link) {
    this.controller.options = { placeHolder: l10n.t('What should the agent change here?') };
    this.controller.commentingRangeProvider = {
      provideCommentingRanges({ uri, lineCount }) {
        const side = changeAt(uri);
        return side && 'hash' in side.content ? [new Range(0, 0, lineCount - 1, 0)] : [];
      },
    };
  }

  async refresh(): Promise<void> {
    const open = workspace.textDocuments.flatMap(({ uri }) => {
      const side = changeAt(uri);
      return side ? [{ uri, side }] : [];
    });
    // A task that cannot be read, such as a deleted one, has no threads. The others keep theirs.
    const byTask = [...groupBy(open, ({ side }) => side.task)];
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

  /** Answers with the keys of the threads that these documents have now. */
  private async draw(task: number, documents: { uri: Uri; side: ChangeSide }[]): Promise<string[]> {
    const [summary, findings] = await Promise.all([
      this.devam.call('task.summary', { task }),
      this.devam.call('findings.list', { task }),
    ]);
    const keys = [];
    for (const { uri, side } of documents) {
      if (!('hash' in side.content)) continue;
      for (const finding of findings.filter((each) => belongsOn(side, each, summary))) {
        const key = `${finding.id} ${uri.toString()}`;
        const shown =
          this.shown.get(key) ??
          this.create(uri, await lineIn(this.devam, { task, ...side.content }, finding));
        if (!shown) continue;
        const drawn = JSON.stringify(finding);
        if (drawn !== shown.drawn) drawThread(shown.thread, { finding, task: summary, place: shown.place });
        this.shown.set(key, { ...shown, drawn });
        keys.push(key);
      }
    }
    return keys;
  }

  private create(uri: Uri, place: MovedLine | undefined): Shown | undefined {
    if (!place) return undefined;
    const range = new Range(place.line - 1, 0, place.line - 1, 0);
    return { place, thread: this.controller.createCommentThread(uri, range, []) };
  }
}
