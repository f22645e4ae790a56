import { useState } from 'preact/hooks';
import type { Devam } from '../../src/contract/devam';
import type { FileChange, FileVersion } from '../../src/model/file-change';
import { dotted, visible } from '../../src/model/text';
import { Button } from '../components/controls';
import { LineCounts } from '../components/file-list';
import { useSurface } from '../components/surface';
import { useQuery } from '../components/use-query';
import { diffLines, type DiffLine } from './diff-lines';
import { QueryStatus } from './query-status';
import { said } from './said';

const linesAtOnce = 400;
/** Both sides travel to the phone whole. */
const mostBytes = 2 * 1024 * 1024;

interface Props {
  task: number;
  file: FileChange;
}

export function FileDiff({ task, file, startsOpen }: Props & { startsOpen: boolean }) {
  const words = useSurface().words.files;
  const [open, setOpen] = useState(startsOpen);
  const { before, after, renamedFrom } = file;
  const remarks = dotted(
    renamedFrom !== undefined && words.from(visible(renamedFrom)),
    !before && words.change.added,
    !after && words.change.deleted,
    before &&
      after &&
      before.mode !== after.mode &&
      `${said.changes.modes[before.mode]} → ${said.changes.modes[after.mode]}`,
    ...file.marks.map((mark) => words.marks[mark]),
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
  const [shown, setShown] = useState(linesAtOnce);
  const reading = useQuery((devam) => compare(devam, { task, file }), 'nothing');
  const lines = reading.value;
  if (lines === undefined) return <QueryStatus of={reading} />;
  if (typeof lines === 'string') return <p class="muted">{lines}</p>;
  return (
    <>
      <div class="diff-lines">{lines.slice(0, shown).map(drawLine)}</div>
      {lines.length > shown && (
        <Button onClick={() => setShown(shown * 4)}>{said.changes.moreLines(lines.length - shown)}</Button>
      )}
    </>
  );
}

function drawLine(line: DiffLine) {
  if (line.sign === 'note')
    return <div class="diff-note">{line.of === 'gap' ? '⋯' : said.changes.noFinalNewline}</div>;
  const { sign, number, text } = line;
  return (
    <div class="diff-line" data-sign={sign}>
      <span class="diff-number">{number}</span>
      <span class="diff-sign">{sign}</span>
      <span class="as-typed">{text}</span>
    </div>
  );
}

/** The lines, or why there are none to show. */
async function compare(
  devam: Devam,
  { task, file: { before, after, binary } }: Props,
): Promise<DiffLine[] | string> {
  const skipped = after?.skipped ?? before?.skipped;
  if (skipped) return said.changes.skipped[skipped];
  if (before?.hash === after?.hash) return said.changes.same;
  if (binary) return said.changes.binary;
  if (Math.max(before?.size ?? 0, after?.size ?? 0) > mostBytes) return said.changes.tooLarge;

  const read = async (side: FileVersion | undefined) => {
    const bytes = side?.hash ? atob(await devam.call('changes.read', { task, hash: side.hash })) : '';
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    return decoder.decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
  };
  return diffLines(...(await Promise.all([read(before), read(after)]))) ?? said.changes.tooLarge;
}
