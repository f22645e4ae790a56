import type { FindingRecord, TaskRecord } from '../../../contract/task-record';
import type { Language } from '../../../i18n/languages';
import { bySeverity } from '../../../model/finding';
import { labelOf } from '../../../model/task';
import { oneLine } from '../../../model/text';
import { plain } from '../linked-chat';
import type { Outgoing } from '../memory';
import { newsPhrases } from '../phrases/news-phrases';
import type { Button } from '../service';

/** What a phone shows of a keyboard. The rest are offered once these are dealt with. */
const mostShown = 20;
const inARow = 5;

export function findingsPost(record: TaskRecord, language: Language): Outgoing {
  const say = newsPhrases[language];
  const task = record.number;
  const open = record.findings.filter(({ state }) => state === 'open').sort(bySeverity);
  if (open.length === 0) return plain(say.noFindings(labelOf(record)), { task });
  const shown = open.slice(0, mostShown);
  const lines = shown.map(({ severity, path, line, text }, at) => {
    const place = path && `${path}${line ? `:${line}` : ''}`;
    return `\n${at + 1}. ${oneLine([severity && `[${say.severity[severity]}]`, place, text].filter(Boolean).join(' '), 400)}`;
  });
  const findings = shown.map(({ id }) => id);
  return {
    spans: [
      { text: `${oneLine(labelOf(record), 200)}: ${say.findings(open.length)}`, style: 'bold' },
      { text: lines.join('') },
    ],
    buttons: findingButtons(findings, open, language),
    about: { task },
    card: { kind: 'findings', task, findings },
  };
}

/** A tick is the record's own, so the desk sees it too. */
export function findingButtons(shown: string[], findings: FindingRecord[], language: Language): Button[][] {
  const say = newsPhrases[language];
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
  const some = ticked > 0 ? [{ label: say.sendTicked(ticked), data: 'ticked' }] : [];
  return [...rows, [...some, { label: say.sendAll, data: 'all' }]];
}
