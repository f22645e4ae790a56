import * as z from 'zod';
import type { Finding, Severity } from '../../model/finding';

/** What a reviewer is asked for. It reads well in a terminal, and `parseFindings` reads it back. */
export const findingFormat =
  'End with your findings, one list item each, in the form `- [high] path/to/file.ts:88 what is wrong and why` ' +
  '(high, medium or low; the line is counted in the file as it is now). If you have none, answer "No findings."';

export type Remark = Pick<Finding, 'path' | 'line' | 'severity' | 'text'>;

const severityWords: [Severity, string[]][] = [
  ['high', ['high', 'critical', 'blocker', 'p0', 'p1', 'yüksek']],
  ['medium', ['medium', 'moderate', 'major', 'p2', 'orta']],
  ['low', ['low', 'minor', 'nit', 'p3', 'düşük']],
];

/** The findings that an answer lists, or `undefined` when it has no structure to read. */
export function parseFindings(answer: string): Remark[] | undefined {
  const listed = fromList(answer);
  if (listed.length > 0) return listed;
  const lastLine = answer.trim().split('\n').at(-1) ?? '';
  const none = /(^|[.!] )\W{0,4}(no (new |further )?findings|bulgu yok)\W{0,4}$/i.test(lastLine.slice(-200));
  return fromJson(answer) ?? (none ? [] : undefined);
}

const item = /^ {0,3}(?:(?:[-*•]|\d+[.)]) +)?[*_]{0,2}[[(]([\p{L}\d]+)[\])][*_]{0,2}:? +(.+)$/u;
const boldItem = /^ {0,3}(?:[-*•]|\d+[.)]) +\*\*([\p{L}\d]+):?\*\*:? +(.+)$/u;

function fromList(answer: string): Remark[] {
  const remarks: Remark[] = [];
  let open: Remark | undefined;
  for (const line of answer.split(/\r?\n/)) {
    const [, word = '', rest = ''] = item.exec(line) ?? boldItem.exec(line) ?? [];
    const severity = severityOf(word);
    if (severity) remarks.push((open = { severity, ...placeAndText(rest) }));
    else if (open && /^\s+\S/.test(line)) open.text += `\n${line.trim()}`;
    else if (line.trim()) open = undefined;
  }
  return remarks;
}

/** A path is in backticks or a link, has a line number, or looks like a file's name. Lines may be a range. */
const places = [
  /^\[?`([^`]+?)(?::L?(\d+)(?:[-–:]\d+)?)?`(?:\]\([^)]*\))?(?::(\d+))?/,
  /^\[([^\]]+?)(?::L?(\d+)(?:[-–:]\d+)?)?\]\([^)]*\)/,
  /^\*{0,2}((?:[A-Za-z]:)?[^\s:*]+(?: [^\s:*]+){0,3}?):L?(\d+)(?:[-–:]\d+)?\*{0,2}/,
  /^\*{0,2}([^\s:*]*[\w-]\.[A-Za-z]\w{0,9})\*{0,2}(?=[\s:])/,
];

function placeAndText(rest: string): Omit<Remark, 'severity'> {
  for (const place of places) {
    const [whole, path, inner, outer] = place.exec(rest.slice(0, 1000)) ?? [];
    const line = Number(inner ?? outer);
    if (whole === undefined || path === undefined || !(line > 0 || /[./\\]/.test(path))) continue;
    const text = rest.slice(whole.length).replace(/^[\s:,–—-]+/, '');
    return { path, line: line > 0 && Number.isSafeInteger(line) ? line : undefined, text: text || rest };
  }
  return { text: rest };
}

const words = z.string().optional().catch(undefined);
const JsonRemark = z.object({
  file: words,
  path: words,
  line: z.coerce.number().int().positive().optional().catch(undefined),
  severity: words,
  text: words,
  message: words,
  description: words,
});
const JsonRemarks = z.union([
  z.array(JsonRemark),
  z.object({ findings: z.array(JsonRemark) }).transform(({ findings }) => findings),
]);

/** Some models answer in JSON whatever they were asked. */
function fromJson(answer: string): Remark[] | undefined {
  const json = answer.split('```json').at(-1)?.split('```', 1)[0] ?? '';
  let remarks;
  try {
    remarks = JsonRemarks.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
  const read = remarks.map((remark) => ({
    path: remark.path ?? remark.file,
    line: remark.line,
    severity: severityOf(remark.severity ?? ''),
    text: remark.text ?? remark.message ?? remark.description ?? '',
  }));
  return read.every(({ text }) => text) ? read : undefined;
}

function severityOf(word: string): Severity | undefined {
  return severityWords.find(([, names]) => names.includes(word.toLowerCase()))?.[0];
}
