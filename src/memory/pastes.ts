import { oneLine } from '../model/text';

/** Less than this is quoted on purpose, and is kept. */
const shortestPaste = { lines: 4, characters: 400 };

const fencedBlock = /^[ \t]*(`{3,}|~{3,})[^\n]*\n([\s\S]*?)(?:^[ \t]*\1[`~]*[ \t]*$|(?![\s\S]))/gm;

/** Stack frames, log stamps and levels, diff headers, compiler positions, test marks, and the ends of lines of code. */
const machineLine = new RegExp(
  [
    /^\s*(?:at \S.*(?::\d+|\))|File ".*", line \d+.*|Traceback \(.*|Caused by: .*|\.\.\. \d+ more)$/,
    /^\W{0,2}(?:\d{4}-\d\d-\d\d[T ]|\w{3} +\d+ )?\d\d:\d\d:\d\d/,
    /^\W{0,3}(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|PASS|FAIL(?:ED)?)\b|^npm (?:ERR|WARN|error|warn)/,
    /^(?:diff --git |index \w+\.\.|--- \S|\+\+\+ \S|@@ )/,
    /^\s*[\w./\\-]+[:(]\d+[:,]\d+/,
    /^\s*(?:[✓✔✗✘×❯●│├└|]|\d+ *[|│]|[$>] \S)/,
    /^[\w.]*(?:Error|Exception)\b.*:/,
    /[{}]\s*$|[=()].*;\s*$|^\s*[)\]}<]|^\s*"[^"]*":/,
    /^(?:import|from|def|class|const|let|export|function|return|func|fn|package|#include) .*[=(:'"]/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const listItem = /^\s*(?:[-*•]|\d+[.)])\s+\p{L}/u;

/** A message with each pasted log, trace, diff or piece of code folded to one line. What the person wrote stays. */
export function foldPastes(message: string): string {
  const text = message.replace(/\r\n?/g, '\n').trim();
  if (text.length < shortestPaste.characters && text.split('\n').length < shortestPaste.lines) return text;
  const lines = text.replace(fencedBlock, (block, _fence, body: string) => folded(body) ?? block).split('\n');

  const kept: string[] = [];
  for (let start = 0; start < lines.length;) {
    const end = endOfPaste(lines, start);
    const block = lines.slice(start, Math.max(end, start + 1)).join('\n');
    kept.push((end > start && folded(block)) || block);
    start = Math.max(end, start + 1);
  }
  return kept.join('\n').replace(/\n{3,}/g, '\n\n');
}

/** The line after the paste that begins at `start`, or `start` if none does. A line of prose ends a paste. */
function endOfPaste(lines: string[], start: number): number {
  let end = start;
  let inDiff = false;
  for (let at = start; at < lines.length; at++) {
    const line = lines[at] ?? '';
    inDiff = line.startsWith('@@ ') || (inDiff && /^[-+ \\]/.test(line));
    if (inDiff || isPasted(lines, at)) end = at + 1;
    else if (end === start || line.trim() !== '') break;
  }
  return end;
}

function isPasted(lines: string[], at: number): boolean {
  const line = (lines[at] ?? '').slice(0, 2000);
  if (line.trim() === '' || line.startsWith('[pasted: ') || listItem.test(line)) return false;
  if (machineLine.test(line)) return true;
  const plainWords = line.match(/(?<=^|\s)[\p{L}'’]+[.,:;!?]?(?:\s|$)/gu) ?? [];
  if (/^(?: {2}|\t)/.test(line) && plainWords.length < 3) return true;
  return plainWords.join('').length < line.trim().length * 0.4 || isOneOfASeries(lines, at);
}

/** Programs print the same words again and again, with other numbers. */
function isOneOfASeries(lines: string[], at: number): boolean {
  const shape = (index: number) => lines[index]?.slice(0, 200).replace(/\d+/g, '0');
  return shape(at) === shape(at - 1) || shape(at) === shape(at + 1);
}

function folded(paste: string): string | undefined {
  const lines = paste.split('\n').filter((line) => line.trim() !== '');
  if (lines.length < shortestPaste.lines && paste.length < shortestPaste.characters) return undefined;
  const telling = lines.find((line) => /error|exception|fail|panic/i.test(line)) ?? lines[0] ?? '';
  const size = lines.length > 1 ? `${lines.length} lines` : `${paste.length} characters`;
  return `[pasted: ${size}, such as "${oneLine(telling, 100)}"]`;
}
