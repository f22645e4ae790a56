import { labels } from '../../../contract/labels';
import type { FindingRecord, TaskRecord } from '../../../contract/task-record';
import { counted, type Translator } from '../../../i18n/phrase';
import { bySeverity } from '../../../model/finding';
import { labelOf } from '../../../model/task';
import { oneLine } from '../../../model/text';
import { plain } from '../linked-chat';
import type { Button } from '../service';
import type { Outgoing } from '../state';

/** What a phone shows of a keyboard. The rest are offered once these are dealt with. */
const maxShown = 20;
const inARow = 5;

export function findingsPost(record: TaskRecord, t: Translator): Outgoing {
  const task = record.number;
  const open = record.findings.filter(({ state }) => state === 'open').sort(bySeverity);
  if (open.length === 0) return plain(t`${labelOf(record)} has no open findings.`, { task });
  const shown = open.slice(0, maxShown);
  const lines = shown.map(({ severity, path, line, text, author }, at) => {
    const place = path && `${path}${line ? `:${line}` : ''}`;
    return `\n${at + 1}. ${oneLine([severity && `[${t(labels[severity])}]`, place, author && `${author}:`, text].filter(Boolean).join(' '), 400)}`;
  });
  const findings = shown.map(({ id }) => id);
  return {
    spans: [
      { text: `${oneLine(labelOf(record), 200)}: ${t(counted(open.length, 'open finding'))}`, style: 'bold' },
      { text: lines.join('') },
    ],
    buttons: findingButtons(findings, open, t),
    about: { task },
    card: { kind: 'findings', task, findings },
  };
}

/** A tick is the record's own, so the desk sees it too. */
export function findingButtons(shown: string[], findings: FindingRecord[], t: Translator): Button[][] {
  const open = findings.filter(({ id, state }) => state === 'open' && shown.includes(id));
  if (open.length === 0) return [];
  const ticks = open.map(({ id, ticked }) => {
    const at = shown.indexOf(id);
    return { label: `${ticked ? '☑' : '☐'} ${at + 1}`, data: String(at) };
  });
  const rows = Array.from({ length: Math.ceil(ticks.length / inARow) }, (_row, at) =>
    ticks.slice(at * inARow, (at + 1) * inARow),
  );
  const ticked = open.filter((finding) => finding.ticked).length;
  const some = ticked > 0 ? [{ label: t`Send ${ticked} ticked`, data: 'ticked' }] : [];
  return [...rows, [...some, { label: t`Send all`, data: 'all' }]];
}
