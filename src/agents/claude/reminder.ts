import fs from 'node:fs';
import path from 'node:path';

/** Claude Code moves a hook's output into a file past 10,000 characters, so the reminder is printed by several hooks. */
const partLength = 9800;
const partCount = 5;

export const shellQuoted = (file: string) => `'${file.replaceAll("'", `'\\''`)}'`;

const filesIn = (folder: string) =>
  Array.from({ length: partCount }, (_, index) => path.join(folder, `reminder-${index + 1}.txt`));

/**
 * The hooks that give the model the reminder after a compaction or `/clear`. SessionStart is the one event that comes
 * before the model's next request even in mid-turn, and it runs only commands, so they print files.
 */
export function reminderHooks(folder: string) {
  const hooks = filesIn(folder).map((file) => ({ type: 'command', command: `cat ${shellQuoted(file)}` }));
  return { matcher: 'compact|clear', hooks };
}

/** Sets what those hooks print. Their outputs arrive in any order, so each part says which it is. */
export function writeReminder(folder: string, reminder = ''): void {
  // Whole lines, unless one line is longer than a part.
  const parts = `${reminder}\n`.match(new RegExp(`[^]{1,${partLength}}\\n|[^]{2,${partLength}}`, 'g')) ?? [];
  for (const [index, file] of filesIn(folder).entries()) {
    const heading = parts.length > 1 ? `[The task's brief, part ${index + 1} of ${parts.length}]\n` : '';
    fs.writeFileSync(file, parts[index] ? heading + parts[index] : '', { mode: 0o600 });
  }
}
