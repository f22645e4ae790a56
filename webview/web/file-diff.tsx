import { useState } from 'preact/hooks';
import type { Devam } from '../../src/contract/devam';
import type { FileChange, FileVersion } from '../../src/model/file-change';
import { dotted, visible } from '../../src/model/text';
import { Diff } from '../components/diff';
import { diffLines, type DiffLine } from '../components/diff-lines';
import { describeChange, LineCounts } from '../components/file-list';
import { t } from '../components/i18n';
import { QueryStatus } from '../components/query-status';
import { useQuery } from '../components/use-query';

/** Both sides travel to the phone whole. */
const maxBytes = 2 * 1024 * 1024;

const modeLabels = { file: t`file`, executable: t`executable`, symlink: t`link` };

interface Props {
  task: number;
  file: FileChange;
}

export function FileDiff({ task, file, startsOpen }: Props & { startsOpen: boolean }) {
  const [open, setOpen] = useState(startsOpen);
  const { before, after } = file;
  const remarks = dotted(
    describeChange(file),
    before && after && before.mode !== after.mode && `${modeLabels[before.mode]} → ${modeLabels[after.mode]}`,
  );
  return (
    <details class="file-diff" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span class="grow">
          <span class="mono">{visible(file.path)}</span> <span class="muted">{remarks}</span>
        </span>
        <LineCounts of={[file]} />
      </summary>
      {open && <Contents task={task} file={file} />}
    </details>
  );
}

function Contents({ task, file }: Props) {
  const reading = useQuery((devam) => compare(devam, { task, file }), 'nothing');
  const lines = reading.value;
  if (lines === undefined) return <QueryStatus of={reading} />;
  if (typeof lines === 'string') return <p class="muted">{lines}</p>;
  return <Diff lines={lines} />;
}

/** The lines, or why there are none to show. */
async function compare(
  devam: Devam,
  { task, file: { before, after, binary } }: Props,
): Promise<DiffLine[] | string> {
  const skipped = after?.skipped ?? before?.skipped;
  if (skipped)
    return skipped === 'too-large'
      ? t`This file is too large to have been kept.`
      : t`This file could not be read.`;
  if (before?.hash === after?.hash) return t`Its contents are the same.`;
  if (binary) return t`A binary file is not shown.`;
  if (Math.max(before?.size ?? 0, after?.size ?? 0) > maxBytes)
    return t`This change is too large to show here. Open it in the editor.`;

  const read = async (side: FileVersion | undefined) => {
    const bytes = side?.hash ? atob(await devam.call('changes.read', { task, hash: side.hash })) : '';
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    return decoder.decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
  };
  return (
    diffLines(...(await Promise.all([read(before), read(after)]))) ??
    t`This change is too large to show here. Open it in the editor.`
  );
}
