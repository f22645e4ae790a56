import { useState } from 'preact/hooks';
import { markLabels } from '../../src/contract/descriptions';
import { counted } from '../../src/i18n/phrase';
import type { FileChange } from '../../src/model/file-change';
import { dotted, visible } from '../../src/model/text';
import { Button } from './controls';
import './file-list.css';
import { t } from './i18n';

const filesAtOnce = 30;

interface Props {
  files: FileChange[];
  onOpen?: (file: FileChange) => void;
  onRevert?: (file: FileChange) => void;
}

export function FileList({ files, onOpen, onRevert }: Props) {
  const [shown, setShown] = useState(filesAtOnce);
  return (
    <ul class="plain-list file-list">
      {files.slice(0, shown).map((file) => {
        const path = visible(file.path);
        const remarks = dotted(describeChange(file), file.binary && t`binary`);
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
              <Button look="quiet" icon="discard" label={t`Revert ${path}`} onClick={() => onRevert(file)} />
            )}
          </li>
        );
      })}
      {files.length > shown && (
        <li>
          <button type="button" class="link" onClick={() => setShown(shown * 4)}>
            {t`Show ${Math.min(files.length, shown * 4) - shown} more`}
          </button>
        </li>
      )}
    </ul>
  );
}

/** "+42 −7" over files or runs, or nothing when no line changed. */
export function LineCounts({ of }: { of: { added: number; removed: number }[] }) {
  const sum = (side: 'added' | 'removed') => of.reduce((total, each) => total + each[side], 0);
  const [added, removed] = [sum('added'), sum('removed')];
  if (added + removed === 0) return null;
  return (
    <span class="line-counts" role="img" aria-label={t`${counted(added, 'line')} added, ${removed} removed`}>
      <span class="tone-good">+{added}</span> <span class="tone-bad">−{removed}</span>
    </span>
  );
}

/** Whether the file was added, deleted or renamed, and who else may have changed it. */
export function describeChange({ before, after, renamedFrom, marks }: FileChange): string {
  return dotted(
    renamedFrom !== undefined && t`from ${visible(renamedFrom)}`,
    after && !before && t`added`,
    before && !after && t`deleted`,
    ...marks.map((mark) => t(markLabels[mark])),
  );
}

/** Of a file that an imported turn touched, only the name is known. */
export function hasDiff({ before, after }: FileChange): boolean {
  return before !== undefined || after !== undefined;
}
