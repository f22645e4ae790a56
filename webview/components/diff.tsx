import { useState } from 'preact/hooks';
import { Button } from './controls';
import type { DiffLine } from './diff-lines';
import './diff.css';
import { t } from './i18n';

const linesAtOnce = 400;

export function Diff({ lines }: { lines: DiffLine[] }) {
  const [shown, setShown] = useState(linesAtOnce);
  return (
    <>
      <div class="diff-lines">{lines.slice(0, shown).map(drawLine)}</div>
      {lines.length > shown && (
        <Button
          onClick={() => setShown(shown * 4)}
        >{t`Show more (${lines.length - shown} lines left)`}</Button>
      )}
    </>
  );
}

function drawLine(line: DiffLine) {
  if (line.sign === 'note')
    return <div class="diff-note">{line.of === 'gap' ? '⋯' : t`No newline at end of file`}</div>;
  const { sign, number, text } = line;
  return (
    <div class="diff-line" data-sign={sign}>
      <span class="diff-number">{number}</span>
      <span class="diff-sign">{sign}</span>
      <span class="as-typed">{text}</span>
    </div>
  );
}
