import type { Finding, Severity } from '../../model/finding';

/** One item of a review, before it is matched with the findings on record. */
export interface Remark extends Pick<Finding, 'path' | 'line' | 'severity' | 'text'> {
  /** The label of the earlier finding that it is about. */
  label?: string;
  /** It reports that something was put right. */
  fixed?: boolean;
}

export const labelPattern = /\bF-[0-9a-f]{6}\b/;

/** Severities, labels and places are looked for in this much of a line. */
const searchedLength = 1000;

/** Reads an item from its first line and the lines under it. What only tags or places it is left out of the text. */
export function parseRemark(head: string, body: string[] = []): Remark {
  const start = head.slice(0, searchedLength).trimEnd();
  // Bold is dropped, but `**` in code is an operator or a glob.
  let title = start.replace(/(`[^`]*`)|\*\*/g, '$1');
  const label = labelPattern.exec(title)?.[0];
  if (label) title = title.replace(new RegExp(`[[(\`]?${label}[\\])\`]?:?`), '');

  const tag = findSeverity(title, start);
  if (tag) title = title.replace(tag.whole, ' ');
  const place = findPlace(trimmed(title));
  if (place) title = withoutPlace(trimmed(title), place.whole);

  let severity = tag?.severity;
  let located: Pick<Remark, 'path' | 'line'> | undefined = place;
  const details = body.filter((line) => {
    const [, name = '', value = ''] =
      fieldLine.exec(line.slice(0, searchedLength).replaceAll('**', '')) ?? [];
    if (/severity|priority/i.test(name) && severityOf(value)) severity ??= severityOf(value);
    else if (/lines?/i.test(name) && /^\d+([-–]\d+)?$/.test(value) && !located?.line)
      located = { ...located, line: lineNumber(value) };
    else if (/file|location|where/i.test(name) && findPlace(value)?.whole === value && !located?.line)
      located = findPlace(value);
    else return true;
    return false;
  });
  for (const line of details) {
    const found = located?.line ? undefined : findPlace(line.slice(0, searchedLength).replaceAll('**', ''));
    if (found?.line && found.path === (located?.path ?? found.path)) located = found;
  }

  const rest = head.slice(start.length).trimEnd();
  const text = [trimmed(title) + rest, ...details].join('\n').trim();
  const line = located?.line ?? lineNumber(/^(?:lines? |L)(\d+)/i.exec(text)?.[1]);
  return {
    severity,
    path: located?.path,
    line,
    text: text || head.trim(),
    ...(label && { label }),
    ...(saysFixed(trimmed(title), label) && !hasReservation(text) && { fixed: true }),
  };
}

const fieldLine = /^[\s*•-]*(severity|priority|lines?|file|location|where): *(.*\S)/i;

const fixed = '(fixed|resolved|addressed|düzeltildi)';
const fixedStatus = new RegExp(
  String.raw`^\W*${fixed}( *[.:,—–\])]| - |$)|[—–([] *\W? *${fixed}\W*$|\b(is|are) now ${fixed}\W*$`,
  'i',
);
const fixedAfterLabel = new RegExp(
  String.raw`^\W*((and|is|are|was|were|has|have|been|now|both) +)*${fixed}\b(?!-)|\b(is|are|been) ${fixed}\W*$`,
  'i',
);

export function hasReservation(text: string): boolean {
  return /\b(not|never|still|but|however|except|partly|partially|though|although)\b|n['’]t\b/i.test(text);
}

/** "Fixed: …" or "… — resolved", but not "Fixed-size buffer", "the id is resolved twice" or "partly fixed". */
function saysFixed(title: string, label: string | undefined): boolean {
  const text = title.replace(new RegExp(labelPattern, 'g'), '');
  return !hasReservation(text) && (fixedStatus.test(text) || (!!label && fixedAfterLabel.test(text)));
}

/** Whether an answer names the finding with this label anywhere without calling it fixed. */
export function isSaidToStand(answer: string, label: string): boolean {
  return answer
    .split(/\n|(?<=[.;]) /)
    .some((part) => part.includes(label) && !saysFixed(part.slice(0, searchedLength), label));
}

const severityWords: [Severity, string[]][] = [
  ['high', ['high', 'critical', 'blocker', 'blocking', 'p0', 'p1', 'yüksek', 'kritik']],
  ['medium', ['medium', 'med', 'moderate', 'major', 'important', 'p2', 'orta']],
  ['low', ['low', 'minor', 'nit', 'nitpick', 'p3', 'düşük']],
];

export function severityOf(word: string): Severity | undefined {
  const bare = word.toLowerCase().replace(/^[^\p{L}]+|[^\p{L}\d]$/gu, '');
  return severityWords.find(([, names]) => names.includes(bare))?.[0];
}

const severityTags = [
  /^[^\p{L}\d`]*(?:severity: *)?([\p{L}\d]+)(?: (?:severity|priority))?(?: *[:\])]| +[—–-] | *[—–]|\.(?= ))/giu,
  /[[(](?:severity: *)?([\p{L}\d]+)(?: (?:severity|priority))?[\])](?=[\s:.,]|$)(?<!\w[[(][^[(]*)/giu,
  / [—–] (?:\p{Emoji_Presentation} *)?([\p{L}\d]+)(?= [—–] |$)/gu,
];

/** A severity stands first, in brackets, or alone between dashes. In "High memory use" it is only a word. */
function findSeverity(title: string, withBold: string): { whole: string; severity: Severity } | undefined {
  const bold = /^\W*\*\*([\p{L}\d]+)\*\*/u.exec(withBold)?.[1];
  const tags = severityTags.flatMap((tag) => [...title.matchAll(tag)]);
  for (const [whole = '', word = ''] of [...tags, [bold, bold]]) {
    const severity = severityOf(word);
    if (severity) return { whole, severity };
  }
  return undefined;
}

const file = String.raw`(?:[A-Za-z]:)?[^\s:*\`'"()[\],]+`;
const range = String.raw`L?(?<line>\d+)(?:[-–:]L?\d+)?`;
const inWords = String.raw`(?:,? (?:at |on )?(?:lines?|satır) |:|#)${range}`;

/** A path is in a link or in backticks, or is followed by its line. One that stands first needs only look like a file. */
const placePatterns = [
  String.raw`\[\`?(?<path>[^\]\`]+?)(?::${range})?\`?\]\([^)]*?(?:(?:#L|:)(?<linked>\d+)[-L\d]*)?\)`,
  String.raw`\`(?<path>[^\`]+?)(?::|#)${range}\``,
  String.raw`\`(?<path>[^\`]+)\`${inWords}`,
  String.raw`\`(?<path>[^\`]+)\` \(lines? ${range}\)`,
  String.raw`^(?<path>[^\s:]*/[^\s:.]+(?: [^\s:]+){1,3}?):${range}`,
  String.raw`(?<![^\s([])(?<path>${file})${inWords}`,
  String.raw`(?<![^\s([])(?<path>${file}) \(lines? ${range}\)`,
  String.raw`\b[Ll]ines? ${range} (?:of|in) \`?(?<path>${file}\w)\`?`,
  String.raw`^\`(?<path>[^\`]+)\``,
  String.raw`^(?<path>${file}\.[A-Za-z]\w{0,9})(?=[\s:]|$)`,
].map((source) => new RegExp(source, 'g'));

/** The first place in `text` that has a line, or else the first that has none. */
function findPlace(text: string): { whole: string; path: string; line?: number } | undefined {
  const places = placePatterns
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .map(({ 0: whole, index, groups: { path = '', line, linked } = {} }) => {
      return { whole, index, path, line: lineNumber(line ?? linked) };
    })
    .filter(({ path }) => looksLikeFile(path))
    .sort((a, b) => Number(!a.line) - Number(!b.line) || a.index - b.index);
  return places[0];
}

function looksLikeFile(path: string): boolean {
  if (/^https?:|^\/\/|[=;{}]|\(\)|^(e\.g|i\.e)/.test(path)) return false;
  return /[\\/]|\.[A-Za-z][\w-]*$|^[A-Z][a-z]+file$/.test(path);
}

/** A place in the middle of a sentence stays, as the sentence needs it. */
function withoutPlace(title: string, place: string): string {
  if (title.startsWith(place)) return title.slice(place.length);
  if (title.endsWith(place) && /[—–:-] *$/.test(title.slice(0, -place.length)))
    return title.slice(0, -place.length);
  return title.replace(` (${place})`, '').replace(`(${place})`, '').replace(` — ${place}`, '');
}

function lineNumber(digits: string | undefined): number | undefined {
  const line = Number.parseInt(digits ?? '');
  return line > 0 && Number.isSafeInteger(line) ? line : undefined;
}

function trimmed(text: string): string {
  return text
    .replace(/^(?:[\s:,—–]|- )+/, '')
    .replace(/(?<![\s:—–])[\s:—–]+$| -$/, '')
    .replace(/ +(?=: )| (?= )/g, '');
}
