import { useState } from 'preact/hooks';
import type { FileChange } from '../../src/model/file-change';
import { dotted, visible } from '../../src/model/text';
import { Button } from './controls';
import { useSurface } from './surface';
import './file-list.css';

const filesAtOnce = 30;

interface Props {
  files: FileChange[];
  onOpen?: (file: FileChange) => void;
  onRevert?: (file: FileChange) => void;
}

export function FileList({ files, onOpen, onRevert }: Props) {
  const words = useSurface().words.files;
  const [shown, setShown] = useState(filesAtOnce);
  return (
    <ul class="plain-list file-list">
      {files.slice(0, shown).map((file) => {
        const path = visible(file.path);
        const change = changeOf(file);
        const remarks = dotted(
          change === 'renamed'
            ? words.from(visible(file.renamedFrom ?? ''))
            : change !== 'modified' && words.change[change],
          file.binary && words.binary,
          ...file.marks.map((mark) => words.marks[mark]),
        );
        return (
          <li key={file.path}>
            <span class="grow row">
              {onOpen && hasDiff(file) ? (
                <button type="button" class="link mono" onClick={() => onOpen(file)}>
                  {path}
                </button>
              ) : (
                <span class="mono">{path}</span>
              )}
              {remarks && <span class="muted">{remarks}</span>}
            </span>
            <LineCounts of={[file]} />
            {onRevert && hasDiff(file) && (
              <Button look="quiet" icon="discard" label={words.revert(path)} onClick={() => onRevert(file)} />
            )}
          </li>
        );
      })}
      {files.length > shown && (
        <li>
          <button type="button" class="link" onClick={() => setShown(shown * 4)}>
            {words.more(Math.min(files.length, shown * 4) - shown)}
          </button>
        </li>
      )}
    </ul>
  );
}

/** "+42 −7" over files or runs, or nothing when no line changed. */
export function LineCounts({ of }: { of: { added: number; removed: number }[] }) {
  const { words } = useSurface();
  const sum = (side: 'added' | 'removed') => of.reduce((total, each) => total + each[side], 0);
  const [added, removed] = [sum('added'), sum('removed')];
  if (added + removed === 0) return null;
  return (
    <span class="line-counts" role="img" aria-label={words.files.lines(added, removed)}>
      <span class="tone-good">+{added}</span> <span class="tone-bad">−{removed}</span>
    </span>
  );
}

function changeOf({ before, after, renamedFrom }: FileChange) {
  if (renamedFrom !== undefined) return 'renamed';
  return after && !before ? 'added' : before && !after ? 'deleted' : 'modified';
}

/** Of a file that an imported turn touched, only the name is known. */
export function hasDiff({ before, after }: FileChange): boolean {
  return before !== undefined || after !== undefined;
}
