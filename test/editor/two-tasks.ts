import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { keeperRecords } from '../../src/keeper/folder';
import { newId } from '../../src/platform/ids';
import type { Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { until } from '../support/until';

const rule = 'never touch the payment tables';

export async function twoTasks(editor: Editor, window: EditorWindow) {
  const { model, call, finished } = editor;
  const standing = async (task) => (await editor.runsOf(task))[0].standing;
  model.when('Add the wrap', '@RUN sh wrap.sh @SAY Orders can be wrapped.');
  model.when('Export the orders', '@HOLD export @SAY Exported.');
  model.when('payment tables', '@HOLD never @SAY Late.');
  const wrap = await editor.begin('Gift wrap as an option on the checkout page', 'Add the wrap', 'claude');
  const orders = await editor.begin('Export orders as CSV for the accountants', 'Export the orders', 'codex');
  await until(() => fs.existsSync(path.join(editor.folder, 'wrap.css')));

  // What the person does in the Explorer while the agent’s command runs is not the agent's.
  await window.command('View: Show Explorer');
  await window.row(/^wrap\.css/).waitFor();
  await window.row(/^old name\.txt/).click();
  await window.sees(window.activeTab, 'old name.txt');
  await window.page.keyboard.press('F2');
  await window.sideBar.locator('.explorer-item input').fill('new name.txt');
  await window.page.keyboard.press('Enter');
  await window.row(/^new name\.txt/).waitFor();
  await window.openView();

  const state = window.row(new RegExp(`^#${orders} Export`)).getByText(/^working/);
  await state.waitFor();
  await window.shot('two-working');
  expect(await window.isUnclipped(state, 'working')).toBe(true);
  fs.writeFileSync(path.join(editor.environment.HOME, 'renamed'), '');
  model.release('export');
  await Promise.all([finished(wrap, 1, 1), finished(orders, 1, 1)]);
  await window.tidyUp();

  // Devam has last shown the other task, and the person turns to this one's terminal.
  await window.say(`#${wrap} ${rule}`, `Send to Claude Code · #${wrap}`);
  await window.sees(window.terminal, 'payment tables');
  await window.write('Continue Task', 'Continue Task', 'and use gold ribbon');
  await window.sees(window.choices, `Send to Claude Code · #${wrap}`, 'Send now, into the running turn');
  await window.input.press('Enter');
  await window.row(/1 queued/).waitFor();
  await window.say(`#${orders} ${rule}`, `Send to Codex · #${orders}`);
  await window.sees(window.terminal, 'payment tables');
  await window.answer(`You have told 2 tasks “${rule}”`, 'Keep for the Project');
  await until(async () =>
    (await call('memory.read', { task: wrap })).lines.some(
      ({ scope, text }) => scope === 'project' && text === rule,
    ),
  );
  await window.showTerminal(`#${wrap} Claude Code`);
  await window.command('Devam: Mark Task Done');
  await window.confirm(`still at work on #${wrap}`, 'Cancel');
  await window.command('Devam: Interrupt');
  await window.sees(window.toasts, `Interrupted #${wrap}`, '1 message is held.');
  expect(await standing(orders)).toBe('working');

  await window.answer('1 message is held.', 'Show Messages');
  await window.sees(window.choices, 'and use gold ribbon');
  await window.shot('held');
  await window.box.getByRole('button', { name: 'Edit' }).click();
  await window.sees(window.box, 'Edit a Message');
  model.when('silver ribbon', '@SAY Silver it is.');
  await window.input.fill('and use silver ribbon');
  await window.input.press('Enter');
  await finished(wrap, 1, 3);
  expect(model.prompts().at(-1)).toContain('and use silver ribbon');

  // The same with a diff in front, while the other task's terminal is in the panel.
  await window.showTerminal(`#${orders} Codex`);
  await call('run.interrupt', { task: orders });
  await finished(orders, 1, 2);
  await window.row(/^Needs you/).waitFor({ state: 'hidden' });
  const row = window.row(new RegExp(`^#${wrap} Gift wrap as an option`));
  await row.hover();
  await row.getByRole('button', { name: 'Show Changes' }).click();
  await window.sees(window.editor, '.wrap {}');
  expect(await window.changedFiles()).toEqual(['wrap.css']);
  await window.command('Devam: Revert');
  await window.sees(window.box, `Revert #${wrap}`);
  await window.choose('All of run 1');
  await window.sees(window.dialog, /1 file\s+wrap\.css/);
  await window.shot('revert');
  await window.confirm('Revert all of run 1?', 'Cancel');

  // With an ordinary file in front, either task may be meant.
  await window.openFile('new name.txt');
  await window.command('Devam: Archive Task');
  await window.sees(window.choices, `#${wrap}`, `#${orders}`);
  await window.input.press('Escape');

  await window.showTerminal(`#${wrap} Claude Code`);

  // A draft stays with its task when the person speaks to the other from elsewhere.
  model.when('clean up', '@HOLD away @ASK touch cleaned.txt @SAY Clean.');
  await window.write('Continue Task', 'Continue Task', 'now clean up');
  await window.sees(window.choices.first(), `#${wrap}`);
  await window.input.press('Escape');
  await call('run.continue', { id: newId(), task: orders, text: 'That is all.' });
  await window.command('Devam: Continue Task');
  await window.sees(window.choices.first(), `#${wrap}`, '“now clean up”');
  await window.input.press('Escape');

  // An approval outlives a reload, and its notification goes when it is answered elsewhere.
  await call('run.continue', { id: newId(), task: orders, text: 'now clean up' });
  model.release('away');
  await window.sees(window.toasts, 'touch cleaned.txt', 'Allow');
  await window.shot('approval');
  const keepers = () => keeperRecords(editor.home).map(({ process }) => process.pid);
  const before = keepers();
  await window.reload();
  await window.sees(window.terminal, 'Silver it is.');
  await window.sees(window.toasts, 'touch cleaned.txt');
  expect(keepers()).toEqual(before);
  const [approval] = await call('approval.list', {});
  await call('approval.answer', { approval: approval.id, answer: { decision: 'deny' } });
  await window.toasts.filter({ hasText: 'touch cleaned.txt' }).waitFor({ state: 'hidden' });
  await finished(orders, 1, 4);

  await call('run.continue', { id: newId(), task: orders, text: 'please clean up' });
  await window.toasts.getByRole('link', { name: 'Always Allow…' }).click();
  await window.sees(window.dialog, 'touch');
  await window.shot('always');
  await window.confirm('Stop asking about this?', 'Always Allow');
  await finished(orders, 1, 5);
  expect(editor.read('cleaned.txt')).toBe('');
  await window.command('Devam: Show Always-Allow Rules');
  await window.sees(window.box, 'Always-Allow Rules');
  await window.choose('touch');
  await until(async () => (await call('rule.list', {})).length === 0);

  // The conversation goes to the new task, and so does its terminal.
  await window.showTerminal(`#${wrap} Claude Code`);
  await window.command('Devam: Split Task');
  await window.choose('Turn 3');
  await window.sees(window.panel, `#${orders + 1} Claude Code`);
  await window.terminal.click({ force: true });
  await window.page.keyboard.type('first line');
  await window.page.keyboard.press('Shift+Enter');
  await window.page.keyboard.type('second line');
  await window.sees(window.terminal, /first line *\n.*second line/);
  await window.page.keyboard.press('Enter');
  await finished(orders + 1, 1, 2);
  expect(model.prompts().at(-1)).toMatch(/first line\n+second line/);

  // The second step of a sentence waits in the tree, and can be cancelled.
  model.when('the gift note', '@HOLD note @SAY Noted.');
  await window.say(`#${orders} add the gift note, then have claude review it`, `#${orders}`);
  const step = await until(async () => (await call('words.pending', {}))[0]);
  await window.row(/^Codex · work, working/).waitFor();
  await window.row(step.label).waitFor();
  await window.shot('step');
  await window.answer(`#${orders}`, /^Cancel/);
  await window.row(step.label).waitFor({ state: 'hidden' });
  expect(await call('words.pending', {})).toEqual([]);
}
