import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { keeperRecords } from '../../src/keeper/client/list-keepers';
import { startEditor } from '../support/editor/editor';
import { needs } from '../support/parts';
import { until } from '../support/until';

needs('agents', 'code-server', 'chromium');

const style = (colour) => `.checkout {\\n  padding: 8px 16px;\\n  background: ${colour};\\n}`;

test.each([
  ['claude', 'Claude Code'],
  ['codex', 'Codex'],
])('a task with %s is started, continued, reviewed and resumed', async (agent, agentName) => {
  const editor = await startEditor(`story-${agent}`, { title: 'Checkout button' });
  const { model } = editor;
  model.when(
    'Add a checkout button',
    `@HOLD first @WRITE button.css ${style('grey')} @SAY The button is in place.`,
  );
  model.when('make the button green', `@WRITE button.css ${style('green')} @SAY It is green now.`);
  model.when('second line', '@SAY Both lines came.');
  model.when('round its corners', '@SAY They are round.');
  const keepers = () => keeperRecords(editor.home).map(({ process }) => process.pid);

  let window = await editor.open();
  expect(fs.existsSync(editor.home.root), 'A window that does not use Devam starts nothing').toBe(false);
  await window.openView();
  await window.sees(window.sideBar, 'Say what you want done');
  await window.write('New Task', 'New Task in shop', 'Add a checkout button');
  await window.sees(window.choices.first(), 'Claude Code');
  await window.shot('new-task');
  await window.choose(agentName);
  await window.row(new RegExp(`^${agentName} · work, working`)).waitFor();
  await window.sees(window.terminal, 'Add a checkout button');
  await window.shot('working');

  // The turn is still running while the window reloads.
  const before = keepers();
  await window.reload();
  await window.sees(window.terminal, 'Add a checkout button');
  model.release('first');
  await window.sees(window.terminal, 'The button is in place.');
  await window.openView();
  await window.row(/work, (idle|finished) · 1 turn/).waitFor();
  expect(keepers()).toEqual(before);
  await window.shot('reloaded');

  fs.writeFileSync(path.join(editor.folder, 'mine.txt'), 'Not the agent’s work.\n');
  await window.say('make the button green', `Send to ${agentName}`);
  await window.sees(window.terminal, 'It is green now.');
  await window.row(/work, (idle|finished) · 2 turns/).waitFor();
  expect(model.requests.at(-1).whole).toContain('The button is in place.');

  await window.command('Devam: Show Changes');
  await window.sees(window.editor, 'background: green;');
  expect(await window.changedFiles()).toEqual(['button.css']);
  await window.shot('changes');

  await window.terminal.click({ force: true });
  await window.page.keyboard.type('first line', { delay: 30 });
  await window.page.keyboard.press('Shift+Enter');
  await window.page.keyboard.type('second line', { delay: 30 });
  await window.sees(window.terminal, /first line *\n.*second line/);
  // Codex takes an Enter that follows other keys closely for part of a paste.
  await until(async () => {
    await window.page.keyboard.press('Enter', { delay: 500 });
    return model.prompts().some((prompt) => prompt.includes('second line'));
  });
  expect(model.prompts().at(-1)).toMatch(/first line\n+second line/);
  await window.row(/work, (idle|finished) · 3 turns/).waitFor();

  await window.command('Devam: Stop All');
  await window.row(/work, (stopped|finished)/).waitFor();
  await until(() => keepers().length === 0);
  await window.shot('stopped');

  await editor.restart();
  window = await editor.open();
  await window.sees(window.status, '#1');
  expect(keepers()).toEqual([]);
  await window.openView();
  await window.say('round its corners');
  await window.sees(window.status, 'conversation resumed');
  await window.sees(window.terminal, 'They are round.');
  expect(model.requests.at(-1).prompt).toBe('round its corners');
  expect(model.requests.at(-1).whole).toContain('It is green now.');
  await window.row(/work, (idle|finished) · 4 turns/).waitFor();
  expect(await window.sideBar.getByRole('treeitem', { name: / · work/ }).count()).toBe(1);
  await window.shot('resumed');
});
