import type { Devam } from '../../../contract/devam';
import { totalsOf, type FileChange } from '../../../model/file-change';
import { cut, oneLine, plural, visible } from '../../../model/text';
import type { Outgoing } from '../linked-chat';
import type { About } from '../memory';

export const changesData = 'changes';

/** About two messages, and a screen of file names. */
const patchLength = 7000;
const mostFiles = 12;

export async function changesPost(devam: Devam, { task, run }: About): Promise<Outgoing> {
  const { diff, patch } = await devam.call('changes.patch', { task, scope: { of: 'run', run } });
  const whole = Buffer.from(patch, 'base64').toString().replaceAll('\r\n', '\n');
  const text = whole.replace(/^GIT binary patch\n[^]*?(?=^diff --git |(?![^]))/gm, '(binary)\n').trimEnd();
  const rest = text.length > patchLength ? `\nThe rest is in the editor, and in \`devam diff ${task}\`.` : '';
  return {
    spans: [
      { text: oneLine(diff.title, 200), style: 'bold' },
      { text: visible(`\n${[changeSummary(diff.files), ...diff.notes].join('\n')}\n`) },
      { text: visible(cut(text, patchLength)), style: 'code' },
      { text: rest },
    ],
    about: { task, run: diff.run },
  };
}

export function changeSummary(files: FileChange[]): string {
  if (files.length === 0) return 'No files changed.';
  const size = ({ added, removed }: { added: number; removed: number }) => `+${added} −${removed}`;
  const lines = files.slice(0, mostFiles).map((file) => {
    const remarks = [file.binary ? 'binary' : size(file), ...file.marks];
    return `${oneLine(file.path, 120)}  ${remarks.join(' · ')}`;
  });
  const more = files.length > mostFiles ? [`and ${files.length - mostFiles} more`] : [];
  return [`${plural(files.length, 'file')} changed, ${size(totalsOf(files))}`, ...lines, ...more].join('\n');
}
