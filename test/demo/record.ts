import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startEditor } from '../support/editor/editor';
import { root, scratch } from '../support/scratch';
import { sampleFiles, scriptSample } from './sample';

const images = path.join(root, 'docs/images');
const boxArea = { x: 0, y: 0, width: 960, height: 420 };

/** `npm run record`: plays the demo in the real editor, for the README's recording and the walkthrough's pictures. */
test('the demo is recorded', async () => {
  const settings = {
    'devam.claude.arguments': ['--allowedTools', 'Bash(printf:*)'],
    'devam.notifications': false,
    'javascript.validate.enable': false,
    'comments.openView': 'never',
  };
  const editor = await startEditor('recording', { files: sampleFiles, title: 'Login redirect', settings });
  onTestFinished(() => editor.close());
  scriptSample(editor.model);
  const window = await editor.open();
  await window.page.setViewportSize({ width: 1200, height: 760 });
  const folder = scratch();
  const frames = [];

  async function frame(seconds) {
    const file = path.join(folder, `${frames.length}.png`);
    await window.page.screenshot({ path: file });
    frames.push(['-delay', String(seconds * 100), file]);
  }

  const still = (name, clip = undefined) => window.page.screenshot({ path: path.join(images, name), clip });

  async function type(command, title, words, reading, picture = undefined) {
    await window.write(command, title, '');
    for (const word of words.split(/(?= )/)) {
      await window.page.keyboard.insertText(word);
      await frame(0.2);
    }
    await window.sees(window.choices.first(), reading);
    await frame(1.8);
    if (picture) await still(picture, boxArea);
    await window.page.keyboard.press('Enter');
  }
  const say = (words, reading) => type('Continue Task', 'Continue Task', words, reading);

  await window.openView();
  await type('New Task', 'New Task in', 'Fix the redirect after login', 'Claude Code');
  await window.sees(window.terminal, 'Login now returns');
  await editor.finished(1, 1, 1);
  await frame(2);

  await say('make the button green', 'Send to Claude Code');
  await editor.finished(1, 1, 2);
  await frame(2);

  await say('show me the diff', 'Show the changes');
  await window.sees(window.editor, 'seagreen');
  await frame(2.5);
  await still('editor.png');

  await type('Continue Task', 'Continue Task', 'review it with codex too', 'Review #1', 'continue.png');
  await window.row(/^Codex · review, .*2 findings/).waitFor();
  await window.sees(window.terminal, 'open redirect');
  await frame(3.5);
  await window.sees(window.threads, 'use the theme colour');
  await still('review.png');

  await say('what happened with that?', 'Recall');
  await window.sees(window.editor, 'Last answer', 'Continue #1');
  await frame(4);

  await window.command('View: Toggle Panel Visibility');
  await window.command('Devam: Open Task Page');
  await window.sees(window.taskPage, 'make the button green');
  await still('task-page.png');

  const gif = path.join(images, 'devam.gif');
  execFileSync('convert', [
    ...frames.flat(),
    '+dither',
    '-colors',
    '128',
    '-layers',
    'Optimize',
    '-loop',
    '0',
    gif,
  ]);
  expect(fs.statSync(gif).size, 'The README must load quickly').toBeLessThan(2e6);
});
