import { createContext } from 'preact';
import { useContext, useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { t } from './i18n';
import { Markdown, startOfMarkdown } from './markdown';

const charactersPerLine = 100;

/** What the person came to see, as from a search. An excerpt that holds it unfolds, and the empty text unfolds all. */
export const SearchMatch = createContext<string | undefined>(undefined);

interface Props {
  text: string;
  format?: 'plain' | 'markdown' | 'code';
  /** The default lets an ordinary answer show whole, and keeps a pasted log from burying the page. */
  lines?: number;
}

/** The start of a long text, and the rest on request. */
export function Excerpt({ text, format = 'plain', lines = 14 }: Props) {
  const sought = useContext(SearchMatch);
  const holdsSought = sought !== undefined && text.includes(sought);
  const [unfolded, setUnfolded] = useState<boolean>();
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (holdsSought && sought && element.current) showMatch(element.current, sought);
  }, [sought, holdsSought]);

  const start = useMemo(() => startOf(text, format, lines), [text, format, lines]);
  const whole = unfolded ?? holdsSought;
  const shown = whole ? text : (start ?? text);
  return (
    <div ref={element}>
      {format === 'markdown' ? (
        <Markdown text={shown} />
      ) : (
        <div class={format === 'code' ? 'mono as-typed' : 'as-typed'}>{shown}</div>
      )}
      {start !== undefined && (
        <button type="button" class="link" aria-expanded={whole} onClick={() => setUnfolded(!whole)}>
          {whole ? t`Show less` : t`Show all`}
        </button>
      )}
    </div>
  );
}

/** Nothing, for a text that is short enough to show whole. */
function startOf(text: string, format: Props['format'], lines: number): string | undefined {
  // A last line or two take no more room than the button that would stand for them.
  const isWhole = ({ length }: string) =>
    text.trimEnd().length - length <= charactersPerLine && text.slice(length).trim().split('\n').length <= 2;
  const start = text
    .slice(0, lines * charactersPerLine)
    .split('\n', lines)
    .join('\n')
    .replace(/[\ud800-\udbff]$/, '');
  if (isWhole(start)) return undefined;
  const cut = format === 'markdown' ? startOfMarkdown(text, start.length) : start;
  if (isWhole(cut)) return undefined;
  return format === 'markdown' && (cut.endsWith('\n') || text[cut.length] === '\n') ? cut : `${cut} …`;
}

/** Highlights the first place where `text` stands in `element`, and scrolls there. */
function showMatch(element: HTMLElement, text: string): void {
  const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = nodes.nextNode(); node; node = nodes.nextNode()) {
    const at = node.textContent?.indexOf(text) ?? -1;
    if (at < 0) continue;
    const range = new Range();
    range.setStart(node, at);
    range.setEnd(node, at + text.length);
    if ('highlights' in CSS) CSS.highlights.set('sought', new Highlight(range));
    element.closest('details')?.setAttribute('open', '');
    // A range cannot be scrolled to, and its element may be many screens tall.
    const marker = document.createElement('span');
    const { top } = element.getBoundingClientRect();
    marker.style.cssText = `position: absolute; margin-top: ${range.getBoundingClientRect().top - top}px`;
    element.prepend(marker);
    marker.scrollIntoView({ block: 'center' });
    return marker.remove();
  }
}
