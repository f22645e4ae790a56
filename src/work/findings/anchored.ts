import type { Finding } from '../../model/finding';
import type { OpenProject } from '../projects/open-project';

/** The lines of the file that a finding points into, or `undefined` when its file or its line does not exist. */
export async function linesAt(
  { contents }: OpenProject,
  { anchor, line }: Pick<Finding, 'anchor' | 'line'>,
): Promise<string[] | undefined> {
  if (anchor === undefined || line === undefined) return undefined;
  const bytes = await contents.read(anchor).catch(() => undefined);
  const lines = bytes
    ?.toString()
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
  return lines && line <= lines.length ? lines : undefined;
}
