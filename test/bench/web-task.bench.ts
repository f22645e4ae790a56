import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { put } from '../../src/store/change';
import { launchBrowser } from '../support/launch-browser';
import { everydayMessages, longAnswer, writeTurns } from '../support/long-task';
import { openSite } from '../support/web/site';
import { median } from './measure';

const rounds = 11;
/** Longer than the page waits between two reads. */
const restMs = 400;

/** A task of 2,000 turns against one of 20 in Chromium, on the web page, whose components the task page shares. */
export default async function () {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-bench-')));
  const site = openSite(root);
  const browser = await launchBrowser();
  try {
    fs.mkdirSync(path.join(root, 'shop'));
    const tasks = { ours: await taskOf(site, root, 2000), baseline: await taskOf(site, root, 20) };
    const page = await browser.newPage({ bypassCSP: true, viewport: { width: 1280, height: 800 } });
    await page.goto((await site.invite()).url);
    await page.getByRole('button', { name: 'Pair' }).click();
    await page.getByText('Online').waitFor();

    const times = Object.fromEntries(
      ['pageOpen', 'pageScroll', 'pageTurn'].map((name) => [name, { ours: [], baseline: [] }]),
    );
    for (let round = 0; round < rounds; round++) {
      for (const [side, task] of Object.entries(tasks)) {
        await sleep(restMs);
        const context = await site.work.projects.task(task);
        times.pageOpen[side].push(
          await untilDrawn(page, `#${task} A task`, () => page.evaluate(`location.hash = 'task=${task}'`)),
        );
        times.pageScroll[side].push(await page.evaluate(scrollThrough));
        await sleep(restMs);
        const answer = `Round ${round} is done.`;
        const drawn = await untilDrawn(page, answer, () =>
          writeTurns(context, [{ prompt: 'go on', answer }]),
        );
        times.pageTurn[side].push(drawn);
      }
    }
    return Object.fromEntries(
      Object.entries(times).map(([name, { ours, baseline }]) => [
        name,
        { ours: median(ours), baseline: median(baseline), unit: 'ms', target: 1.25 },
      ]),
    );
  } finally {
    await browser.close();
    await site.close();
    fs.rmSync(root, { recursive: true, force: true });
  }
}

async function taskOf(site, root, turns) {
  const task = await site.addTask(path.join(root, 'shop'), `A task of ${turns} turns`);
  const context = await site.work.projects.task(task);
  const { id: taskId, directory, createdAt } = context.task;
  const run = {
    id: `run-${task}`,
    taskId,
    number: 1,
    agent: 'claude',
    role: 'work',
    directory,
    createdAt,
    toldUntil: createdAt,
  };
  context.project.commit(context.task, [put('run', run)]);
  writeTurns(
    context,
    everydayMessages(turns).map((prompt, at) => ({ prompt, answer: longAnswer(at) })),
  );
  return task;
}

/** From `cause` until the task's screen has `text` and its memory, and a frame has been drawn. */
async function untilDrawn(page, text, cause) {
  const start = performance.now();
  await cause();
  await page.waitForFunction(
    `document.querySelector('main:has(.memory-line)')?.textContent.includes(${JSON.stringify(text)})`,
  );
  return performance.now() - start;
}

/** From top to bottom in 20 frames. */
const scrollThrough = `(async () => {
  const [main, start] = [document.querySelector('main'), performance.now()];
  for (let step = 1; step <= 20; step++) {
    main.scrollTop = (main.scrollHeight * step) / 20;
    await new Promise(requestAnimationFrame);
  }
  return performance.now() - start;
})()`;
