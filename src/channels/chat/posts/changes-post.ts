import type { Language } from '../../../contract/language';
import { totalsOf, type FileChange } from '../../../model/file-change';
import { cut, oneLine, visible } from '../../../model/text';
import type { LinkedChat } from '../linked-chat';
import type { About, Outgoing } from '../memory';
import { newsPhrases } from '../phrases/news-phrases';

export const changesData = 'changes';

/** About two messages, and a screen of file names. */
const patchLength = 7000;
const mostFiles = 12;

/** The task's changes, or with `run` those of that run. */
export async function changesPost({ devam, language }: LinkedChat, { task, run }: About): Promise<Outgoing> {
  const { diff, patch } = await devam.call('changes.patch', {
    task,
    scope: run === undefined ? { of: 'task' } : { of: 'run', run },
  });
  const whole = Buffer.from(patch, 'base64').toString().replaceAll('\r\n', '\n');
  const text = whole
    .replace(/^GIT binary patch\n[^]*?(?=^diff --git |(?![^]))/gm, `(${newsPhrases[language].binary})\n`)
    .trimEnd();
  const rest = text.length > patchLength ? `\n${newsPhrases[language].restOfDiff(task)}` : '';
  return {
    spans: [
      { text: oneLine(diff.title, 200), style: 'bold' },
      { text: visible(`\n${[changeSummary(diff.files, language), ...diff.notes].join('\n')}\n`) },
      { text: visible(cut(text, patchLength)), style: 'code' },
      { text: rest },
    ],
    about: { task, run: diff.run },
  };
}

export function changeSummary(files: FileChange[], language: Language): string {
  const say = newsPhrases[language];
  if (files.length === 0) return say.noChanges;
  const size = ({ added, removed }: { added: number; removed: number }) => `+${added} −${removed}`;
  const lines = files.slice(0, mostFiles).map((file) => {
    const remarks = [file.binary ? say.binary : size(file), ...file.marks.map((mark) => say.marks[mark])];
    return `${oneLine(file.path, 120)}  ${remarks.join(' · ')}`;
  });
  const more = files.length > mostFiles ? [say.more(files.length - mostFiles)] : [];
  return [`${say.changed(files.length)}, ${size(totalsOf(files))}`, ...lines, ...more].join('\n');
}
