import { expect, test } from 'vitest';
import { put } from '../../../src/store/change';
import { accessibilityFaults, screenshot, sharedBrowser } from '../../support/browser';
import { everydayMessages, longAnswer, settledInPassing, writeTurns } from '../../support/long-task';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { openPhone } from '../../support/phone';
import { openTaskPage } from '../../support/task-page/open-task-page';
import { until } from '../../support/until';

needs('chromium');

/** A task of 46 turns with a denial, a plan and a failed check, and another task that was told one of the same things. */
async function longTask() {
  const owner = await openOwner();
  await owner.turn(
    await owner.begin('Tidy the cart'),
    'never edit the files under vendor, they are generated',
  );
  const goal = 'Export orders as CSV for the finance team, with one row for each order line';
  owner.model.when(goal, '@WRITE export.ts export {};\n@ASK npm install papaparse');
  const task = await owner.begin(goal);
  const { id } = await until(async () => (await owner.call('approval.list'))[0]);
  await owner.call('approval.answer', {
    approval: id,
    answer: { decision: 'deny', reason: 'No new dependencies' },
  });
  await owner.settled(task);

  const context = await owner.work.projects.task(task);
  const prompts = [
    ...settledInPassing.map(([text]) => text),
    'never edit the files under vendor, they are generated',
    ...everydayMessages(34),
  ];
  writeTurns(
    context,
    prompts.map((prompt, at) => ({ prompt, answer: longAnswer(at) })),
  );
  const steps = [
    { text: 'Write the CSV encoder', state: 'done' },
    { text: 'Stream large exports instead of building them in memory', state: 'doing' },
    { text: 'Add the button to the orders page', state: 'todo' },
  ];
  const facts = [
    { kind: 'steps', text: steps.map(({ text }) => text).join('\n'), steps },
    { kind: 'dead-end', text: 'A UTF-16 file opens in Excel 2010, but the bank’s importer rejects it.' },
    {
      kind: 'check',
      passed: false,
      text: `npm test\n${'FAIL test/export.test.ts > quotes a field that holds a comma\n'.repeat(9)}`,
    },
  ];
  const runId = context.project.store.first('run', { taskId: context.task.id }).id;
  const owned = { taskId: context.task.id, runId, agent: 'Claude Code', createdAt: owner.clock.now() + 1000 };
  context.project.commit(
    context.task,
    facts.map((fact, at) => put('fact', { id: `fact-${at}`, ...owned, ...fact })),
  );
  await owner.call('task.seen', { task });
  return { owner, task };
}

test('a long task opens on what it knows, and the person steers what agents are told, at the desk and on the phone', async () => {
  const [{ owner, task }, browser] = await Promise.all([longTask(), sharedBrowser()]);
  const { page, complaints, button } = await openTaskPage(browser, await owner.connect(), task);
  const brief = () => owner.call('task.brief', { task });
  const part = (name, within = page) => within.getByRole('group', { name, exact: true });
  const line = (text, within = page) => within.locator('.memory-line', { hasText: text });
  const steer = async (text, action, within = page) => {
    await button(/^Pin, correct or forget/, line(text, within)).click();
    await button(new RegExp(`^${action}$`), line(text, within)).click();
  };

  expect(await part('Goal').innerText()).toContain('Export orders as CSV');
  expect(await part('Next step').innerText()).toContain('Stream large exports');
  expect(await part('Settled').innerText()).toMatch(
    /papaparse.*No new dependencies.*rejects it\.\s+Claude Code · dead end/s,
  );
  expect(await part('Where it stands').innerText()).toMatch(/npm test.*failed/s);
  expect(await part('Settled').innerText()).toContain('Ayşe owns the invoices folder');
  expect(await part('Settled').innerText()).not.toMatch(/loading state|smaller functions/);
  await screenshot(page, 'task-page/memory');
  expect(await accessibilityFaults(page)).toEqual([]);

  await button(/^Show all \d+/, part('Settled')).click();
  await button('turn 2', line('Node 18')).click();
  await page.getByRole('button', { name: /^looks fine/, expanded: true }).waitFor();
  await steer('finance opens', 'Pin');
  await steer('Node 18', 'Correct');
  await page.getByRole('textbox', { name: 'Correction' }).fill('The kiosk build is on Node 20');
  await button(/^Save$/).click();
  await line('Node 20').getByText('corrected').waitFor();
  await steer('Frankfurt', 'Forget');
  await line('Frankfurt').waitFor({ state: 'detached' });
  expect(await brief()).not.toMatch(/Frankfurt|Node 18/);
  await screenshot(page, 'task-page/memory-steered');
  await button(/^Undo$/).click();
  await line('Frankfurt').waitFor();
  await button('Show less', part('Settled')).click();
  expect([await line('finance opens').count(), await line('loading state').count()]).toEqual([1, 0]);

  await page.getByRole('textbox', { name: 'Something to remember' }).fill('Dates are ISO 8601');
  await page.keyboard.press('Enter');
  await line('ISO 8601').waitFor();
  await page.getByText('What will the agent be told?').click();
  expect(await page.locator('.memory details pre').textContent()).toBe(await brief());
  for (const words of ['Node 20', 'ISO 8601']) expect(await brief()).toContain(words);
  expect(complaints).toEqual([]);

  const phone = await openPhone(browser, (await owner.call('web.pair')).url);
  await phone.openTask(task);
  await line('ISO 8601', phone.page).waitFor();
  await phone.inspect('memory');
  await button('Keep for the project', phone.page).click();
  await part('For every task of shop', phone.page).getByText('under vendor').waitFor();
  await phone.inspect('memory-project');
  await steer('ISO 8601', 'Forget', phone.page);
  await line('ISO 8601').waitFor({ state: 'detached' });
  expect(await owner.call('task.brief', { task: await owner.begin('Later', { start: false }) })).toContain(
    'under vendor',
  );
  expect((await owner.show(task)).runs[0].turnCount).toBe(46);
});
