import type { FindingRecord } from '../../contract/task-record';
import type { FileChange } from '../../model/file-change';
import type { Link } from '../connection/link';
import { openOnes } from '../findings/finding-words';
import type { Node } from './node';

type RunNode = Extract<Node, { kind: 'run' }>;

/** The rows under a run, read once it is unfolded: the files of its work, or the open findings of its review. */
export class RunDetails {
  /** By task. A tick changes nothing in a task's summary, so these are read again on every change. */
  private readonly findings = new Map<number, FindingRecord[]>();
  /** By row. A diff is costly, so it is read again only when its run has moved on. */
  private readonly files = new Map<string, { asOf: string; files: FileChange[] }>();

  constructor(private readonly devam: Link) {}

  async childrenOf(parent: RunNode): Promise<Node[]> {
    const { id, task, run, summary } = parent;
    if (summary.role === 'work') {
      const files = await this.filesOf(parent);
      return files.map((file) => ({
        kind: 'file',
        id: `${id}/${file.path}`,
        parent,
        task,
        run,
        path: file.path,
        file,
      }));
    }
    return (this.findings.get(task) ?? (await this.readFindings(task)))
      .filter(({ reviewer }) => reviewer === run)
      .map((record) => ({
        kind: 'finding',
        id: `${id}/${record.id}`,
        parent,
        task,
        run,
        finding: record.id,
        record,
      }));
  }

  /** Answers with what is shown now, so that the tree can tell whether to draw. */
  async refresh(): Promise<FindingRecord[][]> {
    const tasks = [...this.findings.keys()];
    await Promise.all(tasks.map((task) => this.readFindings(task).catch(() => this.findings.delete(task))));
    return [...this.findings.values()];
  }

  private async readFindings(task: number): Promise<FindingRecord[]> {
    const open = openOnes(await this.devam.call('findings.list', { task }));
    if (open.length > 0) this.findings.set(task, open);
    else this.findings.delete(task);
    return open;
  }

  private async filesOf({ id, task, run, summary }: RunNode): Promise<FileChange[]> {
    const asOf = [summary.turnCount, summary.fileCount, summary.added, summary.removed].join();
    const known = this.files.get(id);
    if (known?.asOf === asOf) return known.files;
    const { files } = await this.devam.call('changes.list', { task, scope: { of: 'run', run } });
    this.files.set(id, { asOf, files });
    return files;
  }
}
