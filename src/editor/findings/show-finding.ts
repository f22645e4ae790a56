import type { Scope } from '../../contract/diff';
import type { Subject } from '../commands/subject';
import { openFileDiff } from '../diffs/open-diff';
import type { Services } from '../services';
import { lineIn } from './place-finding';

/** A finding at its line in the diff, else on the task's page. The path that it names is never opened. */
export async function showFinding(
  { devam, taskPages }: Services,
  { task, finding: id }: Subject,
): Promise<void> {
  if (!task) return;
  const finding = (await devam.call('findings.list', { task })).find((each) => each.id === id);
  if (finding?.anchor) {
    // A reviewer sees the whole directory, so the file may be an earlier run's.
    for (const scope of [{ of: 'run', run: finding.run }, { of: 'task' }] satisfies Scope[]) {
      const diff = await devam.call('changes.list', { task, scope });
      const file = diff.files.find(({ path }) => path === finding.path);
      if (!file) continue;
      const hash = file.after?.hash;
      const place = hash ? await lineIn(devam, { task, hash }, finding) : undefined;
      return openFileDiff(diff, file, place?.line);
    }
  }
  taskPages.open({ task, section: 'findings' });
}
