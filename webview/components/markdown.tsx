import DOMPurify from 'dompurify';
import MarkdownIt from 'markdown-it';
import { useMemo } from 'preact/hooks';
import { t } from './i18n';
import './markdown.css';

/** An agent's Markdown. HTML in it stays text, images are named and never fetched, and only web links are links. */
export function Markdown({ text }: { text: string }) {
  const html = useMemo(() => render(text), [text]);
  return <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />;
}

/** Markdown that grows. Only its last block is drawn again, so a long answer streams quickly and a selection holds. */
export function StreamedMarkdown({ text }: { text: string }) {
  const lines = text.split(/\r\n?|\n/);
  const starts = parser.parse(text, {}).flatMap(({ level, map }) => (level === 0 && map ? [map[0]] : []));
  return (
    <div class="stack">
      {starts.map((start, at) => (
        <Markdown key={at} text={lines.slice(start, starts[at + 1]).join('\n')} />
      ))}
    </div>
  );
}

/**
 * About the first `length` characters of `text`. A code block or a table is shown whole or left out, unless it is very
 * long and comes first. Then it is cut after a line.
 */
export function startOfMarkdown(text: string, length: number): string {
  const lines = text.slice(0, 2 * length).split('\n');
  const upTo = (line: number) => lines.slice(0, line).join('\n');
  const cutLine = text.slice(0, length).split('\n').length - 1;
  const block = parser
    .parse(lines.join('\n'), {})
    .find(
      ({ type, map }) =>
        ['fence', 'table_open'].includes(type) && map && map[0] <= cutLine && cutLine < map[1],
    );
  if (!block?.map) return text.slice(0, length);
  const [first, end] = block.map;
  if (end < lines.length || text.length <= 2 * length) return upTo(end);
  return upTo(first).trim() ? upTo(first) : cutLine > 2 ? upTo(cutLine) : text.slice(0, length);
}

const webLink = /^https?:\/\//i;

function render(text: string): string {
  return DOMPurify.sanitize(parser.render(text), {
    ALLOWED_TAGS: 'div p br hr a em strong s code pre blockquote ul ol li table thead tbody tr th td'.split(
      ' ',
    ),
    ALLOWED_ATTR: ['href', 'title', 'target', 'rel', 'start', 'tabindex'],
    ADD_URI_SAFE_ATTR: ['target', 'rel', 'start', 'tabindex'],
    ALLOWED_URI_REGEXP: webLink,
    ALLOW_DATA_ATTR: false,
  });
}

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
const { rules } = parser.renderer;
const { escapeHtml } = parser.utils;

// File names such as `README.md` and `main.rs` look like hosts.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

// Agents link to files all the time. Such a link keeps its words, and goes nowhere.
rules.link_open = (tokens, at) => {
  const href = String(tokens[at]?.attrGet('href'));
  if (!webLink.test(href)) return '<a>';
  return `<a href="${escapeHtml(href)}" title="${escapeHtml(href)}" target="_blank" rel="noopener noreferrer">`;
};
rules.image = (tokens, at) => {
  const description = tokens[at]?.content;
  return escapeHtml(description ? t`[image: ${description}]` : t`[image]`);
};

// Wide code and tables scroll sideways, which the keyboard must be able to do too.
rules.fence = rules.code_block = (tokens, at) =>
  `<pre tabindex="0"><code>${escapeHtml(tokens[at]?.content ?? '')}</code></pre>`;
rules.table_open = () => '<div tabindex="0"><table>';
rules.table_close = () => '</table></div>';

// An answer's headings are no part of the page's outline.
rules.heading_open = () => '<p><strong>';
rules.heading_close = () => '</strong></p>';
