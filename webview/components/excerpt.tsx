import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { useSurface } from './surface';

/** Enough for an ordinary answer to show whole, and few enough that a pasted log does not bury the page. */
const most = { lines: 14, characters: 1400 };

/** The start of a long text, and the rest on request. */
export function Excerpt({
  text,
  children,
}: {
  text: string;
  children: (shown: string) => ComponentChildren;
}) {
  const { words } = useSurface();
  const [whole, setWhole] = useState(false);
  const start = text.slice(0, most.characters).split('\n', most.lines).join('\n');
  const long = start.length < text.trimEnd().length;
  return (
    <div>
      {children(long && !whole ? `${start.replace(/[\ud800-\udbff]$/, '')} …` : text)}
      {long && (
        <button type="button" class="link" aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? words.showLess : words.showAll}
        </button>
      )}
    </div>
  );
}
