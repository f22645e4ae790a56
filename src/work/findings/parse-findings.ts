import * as z from 'zod';
import { hasReservation, parseRemark, severityOf, type Remark } from './parse-remark';

/** What a heading says about the items under it. */
interface Section extends Pick<Remark, 'severity' | 'path'> {
  holds?: 'findings' | 'fixed' | 'commentary';
}

/** A line that starts something in Markdown, with the lines that only continue it. */
interface Block {
  kind: 'heading' | 'item' | 'row' | 'paragraph' | 'code';
  /** A heading's level, or an item's indent. */
  depth: number;
  /** The first line, less its marker. */
  head: string;
  lines: string[];
}

/** The findings that an answer lists, or `undefined` when it has no structure to read. */
export function parseFindings(answer: string): Remark[] | undefined {
  const json = fromJson(answer);
  if (json) return json;
  const listed = fromMarkdown(answer);
  const lines = answer.trim().split('\n');
  const [first = '', last = ''] = [lines[0], lines.at(-1)].map((line) => line?.trimEnd().slice(-200));
  // Before "No findings", a list with no severities is what the reviewer checked.
  if (noFindings.test(last)) return listed.filter(({ severity, label }) => severity ?? label);
  if (listed.length > 0) return listed;
  const approves = [first, last].some((line) => noFindings.test(line) || allIsWell.test(line));
  return approves && !hasReservation(answer) ? [] : undefined;
}

/** Not "no other issues", which follows one. */
const noFindings =
  /(^|[.!] )\W{0,4}((I (found|have|see) |there are )?no (remaining )?(findings|issues|problems)( (found|remain))?|findings\W+none|bulgu yok)\W{0,4}$/i;
const allIsWell =
  /(^|[.!] )\W{0,4}(LGTM|looks good( to me)?|(all|both|everything)( \w+){0,5} (fixed|resolved|addressed)( now)?)(\. no (new|further) findings)?\W{0,4}$|^no (new|further) findings\W*$/i;

/** A finding as it is being read: the block that began it, and the blocks that belong to it. */
interface Entry {
  first: Block;
  body: Block[];
  section: Section;
}

function fromMarkdown(answer: string): Remark[] {
  const entries: Entry[] = [];
  const headings: { depth: number; section: Section }[] = [];
  let open: Entry | undefined;
  /** Prose after a list item. It is the item's if the list goes on, and otherwise a closing remark. */
  let pending: Block[] = [];

  const blocks = blocksOf(answer);
  for (const [at, block] of blocks.entries()) {
    if (open && belongsTo(open.first, block)) {
      (pending.length > 0 ? pending : open.body).push(block);
      continue;
    }
    if (block.kind === 'heading') while ((headings.at(-1)?.depth ?? 0) >= block.depth) headings.pop();
    const section = headings.at(-1)?.section ?? {};
    const titled = sectionTitled(block);
    const isSibling = block.kind === 'item' && open?.first.kind === 'item' && pending.length === 0;

    if (!titled && (isSibling || startsFinding(block, section, blocks[at + 1])) && !isCheckbox(block)) {
      open?.body.push(...pending.splice(0));
      entries.push((open = { first: block, body: [], section }));
    } else if (titled || block.kind === 'heading') {
      const depth = block.kind === 'heading' ? block.depth : boldDepth;
      if (headings.at(-1)?.depth === depth) headings.pop();
      headings.push({ depth, section: { ...headings.at(-1)?.section, ...titled } });
      [open, pending] = [undefined, []];
    } else if (open) {
      pending.push(block);
    }
  }

  // Prose alone is no list, even where it names places.
  if (entries.every(({ first }) => first.kind === 'paragraph' && !isTagged(first))) return [];
  const remarks = entries.map(({ first, body, section }) => {
    const rest = [...first.lines.slice(1), ...body.flatMap(({ lines }) => lines)];
    const remark = parseRemark(first.head, dedented(rest));
    const { severity = section.severity, path = section.path } = remark;
    return { ...remark, severity, path, ...(section.holds === 'fixed' && { fixed: true }) };
  });
  return remarks.filter(({ text }) => text);
}

const field =
  /^\W{0,3}(file|location|where|lines?|severity|priority|problem|issue|impact|why[\w ]{0,20}|(suggested )?fix|suggestion|recommendation|example)\W{0,3}:/i;
const afterthought = /^\W{0,3}(also|additionally|separately|finally|one (more|other)|ayrıca)\b/i;

/** Whether `block` is a part of the finding that `first` began. */
function belongsTo(first: Block, block: Block): boolean {
  if (block.kind === 'code' || field.test(block.head)) return true;
  if (isTagged(block) && block.kind !== 'paragraph' && (block.kind !== 'item' || hasPlace(block)))
    return false;
  if (first.kind === 'heading')
    return block.kind === 'heading' ? block.depth > first.depth : !isTagged(block) && !sectionTitled(block);
  if (first.kind === 'paragraph') return block.kind === 'item' && !isTagged(block) && !hasPlace(block);
  return block.kind !== 'heading' && block.depth > first.depth;
}

function startsFinding(block: Block, { holds, severity, path }: Section, next: Block | undefined): boolean {
  if (isTagged(block)) return true;
  if (block.kind === 'code' || holds === 'commentary') return false;
  if (hasPlace(block)) return true;
  if (block.kind === 'paragraph') return afterthought.test(block.head);
  if (block.kind === 'heading' && next && field.test(next.head)) return true;
  return (holds ?? severity ?? path) !== undefined;
}

function isTagged({ kind, head }: Block): boolean {
  const { severity, label } = parseRemark(head);
  return kind !== 'code' && (severity ?? label) !== undefined;
}

function hasPlace({ kind, head, lines }: Block): boolean {
  const { path, line } = parseRemark(head, lines.slice(1));
  return kind === 'paragraph' ? line !== undefined : path !== undefined;
}

const isCheckbox = ({ head }: Block) => /^\[[ x]\] /i.test(head) && !parseRemark(head.slice(4)).path;

const titles: [Section['holds'], RegExp][] = [
  [
    'fixed',
    /^((previous|earlier|now|already) )?((findings|issues) )?(fixed|resolved|addressed)( (findings|issues|since .*))?$/,
  ],
  [
    'commentary',
    /^((review|overall) )?(summary|overview|overall|verdict|conclusion|assessment|strengths|positives?( \w+)?|(what )?(looks|is|s|works) (good|well|fine)|what i (checked|verified|reviewed)|verified|verification|files reviewed|scope|özet)$/,
  ],
  [
    'findings',
    /^(\w+ ){0,2}(findings|issues|problems|bugs|concerns|suggestions|comments|risks|questions|gaps|bulgular|sorunlar)( found)?$|^(must|should) fix$|^still (open|standing)$/,
  ],
];

/** The section that a heading, or a line such as "Findings:", opens. Nothing, when it is a finding's own title. */
function sectionTitled({ kind, head, lines }: Block): Section | undefined {
  if (kind !== 'heading' && !(kind === 'paragraph' && lines.length === 1 && /:\W*$/.test(head.slice(-9))))
    return undefined;
  const title = head
    .slice(0, 200)
    .toLowerCase()
    .replace(/\(.*\)|[^\p{L}\d]+|\b\d+\b/gu, ' ')
    .replace(/ +/g, ' ')
    .trim();
  const [, word = ''] = /^(\S+)( (priority|severity|risk))?( (findings|issues|problems))?$/.exec(title) ?? [];
  const severity = severityOf(word.replace(/(?<=nit|blocker|nitpick)s$/, ''));
  if (severity) return { severity, holds: 'findings' };
  const { path, line } = parseRemark(head);
  if (path && !line && head.replace(/[`*]|:\W*$/g, '').trim() === path) return { path };
  const [holds] = titles.find(([, pattern]) => pattern.test(title)) ?? [];
  return holds && { holds };
}

/** A line that is all bold is a heading below the sixth level. */
const boldDepth = 7;

function blocksOf(answer: string): Block[] {
  const blocks: Block[] = [];
  let fence: string | undefined;
  let afterBlank = true;
  const lines = answer.split(/\r?\n/);
  for (const [at, line] of lines.entries()) {
    const text = line.trim();
    const last = blocks.at(-1);
    const ticks = /^(`{3,}(?=[^`]*$)|~{3,})/.exec(text)?.[0];
    if (fence) {
      last?.lines.push(line);
      if (ticks?.startsWith(fence) && ticks === text) fence = undefined;
    } else if (ticks) {
      // A review that is fenced as a whole is read like any other.
      if (/^.{3}(markdown|md)$/.test(text) || at === lines.length - 1) continue;
      fence = ticks;
      blocks.push({ kind: 'code', depth: 0, head: '', lines: [line] });
    } else if (isRule(text) || (text.startsWith('|') && isRule(lines[at + 1]?.trim() || 'no'))) {
      afterBlank = true;
    } else {
      const block = blockAt(line);
      const continues = block.kind === 'paragraph' && !afterBlank && !isTagged(block);
      if (continues && (last?.kind === 'paragraph' || last?.kind === 'item')) last.lines.push(line);
      else blocks.push(block);
      afterBlank = false;
    }
  }
  return blocks;
}

/** A blank line, a rule, or the line under a table's header. */
const isRule = (text: string) => /^[-*_=|: ]*$/.test(text);

function blockAt(line: string): Block {
  const text = line.trim();
  const [lines, depth] = [[line], line.length - line.trimStart().length];
  const unnumbered = (head: string) => head.replace(/^(\**)((finding|issue) )?#?\d+[.):] +/i, '$1');
  const [, hashes, title = ''] = /^(#{1,6}) +(.*)/.exec(text) ?? [];
  if (hashes) return { kind: 'heading', depth: hashes.length, head: unnumbered(title), lines };
  const item = /^(?:[-*+•]|\d+[.)]) +(.*)/.exec(text)?.[1];
  if (item !== undefined) return { kind: 'item', depth, head: item, lines };
  if (text.startsWith('|')) {
    const cells = text.split(/(?<!\\)\|/).map((cell) => cell.trim());
    const head = cells.filter((cell, at) => cell && !(at === 1 && /^\d+$/.test(cell))).join(' — ');
    return { kind: 'row', depth, head, lines };
  }
  const isTitle = depth === 0 && (/^\*\*[^*]+\*\*:?$/.test(text) || /^\*\*\d+[.)] /.test(text));
  if (isTitle) return { kind: 'heading', depth: boldDepth, head: unnumbered(text), lines };
  return { kind: 'paragraph', depth, head: text, lines };
}

function dedented(lines: string[]): string[] {
  const indent = Math.max(0, lines[0]?.search(/\S/) ?? 0);
  return lines.map((line) => line.slice(Math.min(indent, Math.max(0, line.search(/\S/)))));
}

const words = z.string().optional().catch(undefined);
const lineNumber = z.coerce.number().int().positive().optional().catch(undefined);
const JsonRemark = z.object({
  file: words,
  path: words,
  line: lineNumber,
  severity: words,
  title: words,
  text: words,
  message: words,
  description: words,
  body: words,
  /** The shape of Codex's own reviews. */
  code_location: z
    .object({ absolute_file_path: words, line_range: z.object({ start: lineNumber }) })
    .optional()
    .catch(undefined),
});
const JsonRemarks = z.union([
  z.array(JsonRemark),
  z.object({ findings: z.array(JsonRemark) }).transform(({ findings }) => findings),
]);

/** Some models answer in JSON whatever they were asked. JSON that is only quoted in a list of findings is not that. */
function fromJson(answer: string): Remark[] | undefined {
  const [before = '', fenced] = answer.split('```json', 2);
  let remarks;
  try {
    remarks = JsonRemarks.parse(JSON.parse(fenced?.split('```', 1)[0] ?? answer));
  } catch {
    return undefined;
  }
  if (fenced !== undefined && fromMarkdown(before).length > 0) return undefined;
  const read = remarks.map(({ title, code_location: location, ...remark }): Remark => {
    const titled = title === undefined ? undefined : parseRemark(title);
    const details = remark.text ?? remark.message ?? remark.description ?? remark.body;
    return {
      path: remark.path ?? remark.file ?? location?.absolute_file_path ?? titled?.path,
      line: remark.line ?? location?.line_range.start ?? titled?.line,
      severity: severityOf(remark.severity ?? '') ?? titled?.severity,
      text: [titled?.text, details].filter(Boolean).join('\n'),
    };
  });
  return read.every(({ text }) => text) ? read : undefined;
}
