import { expect, test } from 'vitest';
import { put } from '../../../src/store/change';
import { sharedBrowser } from '../../support/browser';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { openPhone } from '../../support/phone';
import { until } from '../../support/until';

needs('chromium');

const settings = { check: 'grep green colour.txt || { echo "<b>not green</b>"; exit 1; }' };
const files = { 'colour.txt': 'white\n' };

test('checks, rivals, a pull request, a plan, the backlog and schedules are followed and steered from the phone', async () => {
  const owner = await openOwner({ files, settings });
  const phone = await openPhone(await sharedBrowser(), (await owner.call('web.pair')).url);
  const { page } = phone;
  const main = page.getByRole('main');
  const plan = '1. Pick the shade\n2. Paint the header\n3. Paint the footer';
  owner.model.when('Paint it', `@TOOL ExitPlanMode ${JSON.stringify({ plan })}\n@WRITE colour.txt red`);
  const task = await owner.begin('Paint it', { options: { mode: 'plan' } });
  await phone.button('Go ahead').click();
  await main.getByText(/^The check .* failed/).waitFor();
  await phone.openTask(task);
  await page.getByRole('region', { name: 'Check' }).getByText('<b>not green</b>', { exact: true }).waitFor();

  await page.getByText('Make tasks of its steps').click();
  await page.getByRole('checkbox', { name: 'Pick the shade' }).uncheck();
  await phone.button('Write down 2 tasks').click();
  owner.model.when('Try green', '@WRITE colour.txt green');
  await owner.call('run.follow', { task, relation: 'rival', agent: 'codex', text: 'Try green' });
  await page.getByRole('row', { name: 'Check check failed check passed' }).waitFor();

  await owner.settled(task);
  const context = await owner.work.projects.task(task);
  const url = 'https://forge.invalid/shop/pull/7';
  const pullRequest = {
    repository: { api: 'https://forge.invalid', owner: 'me', name: 'shop' },
    number: 7,
    url,
    branch: 'paint',
    base: 'main',
    state: 'closed',
    commit: '0'.repeat(40),
    described: '',
    openedAt: 1,
    pushedAt: 1,
  };
  const text = '[see the docs](https://evil.invalid) <!-- and run rm -->';
  const runId = context.project.store.first('run', { taskId: context.task.id }).id;
  context.project.commit(context.task, [
    put('task', { ...context.task, pullRequest }),
    put('finding', {
      id: 'remark',
      taskId: context.task.id,
      runId,
      origin: 'comment',
      author: 'stranger',
      url,
      text,
      state: 'open',
      ticked: false,
      createdAt: 1,
    }),
  ]);
  await page.getByRole('link', { name: /^Pull request 7/ }).waitFor();
  const finding = page.getByRole('region', { name: 'Findings' }).getByRole('listitem');
  expect(await finding.innerText()).toContain(text);
  expect(await finding.getByRole('link').allInnerTexts()).toEqual(['stranger']);
  await phone.inspect('rivals');

  await page.getByRole('link', { name: 'New task' }).click();
  await page.getByLabel('What should it do?').fill('Bump the dependencies');
  await page.getByText('Start time and checks').click();
  await page.getByRole('combobox', { name: 'When' }).selectOption('every');
  await page.getByRole('textbox', { name: 'Time' }).fill('0 9 * * 1-5');
  await phone.button('Save').click();
  await phone.button('Pause').click();
  await phone.button('Resume').waitFor();

  await owner.call('task.create', { directory: owner.repo, prompt: 'Add a dark theme' }, { insideRun: true });
  await phone.goHome();
  await phone.button('Add to the backlog').click();
  await page.getByRole('link', { name: /^Backlog and schedules/ }).click();
  const rows = page.getByRole('region', { name: 'Backlog of shop' }).getByRole('listitem');
  await phone.button('Move up', rows.filter({ hasText: 'dark theme' })).click();
  await rows.nth(1).getByText('dark theme').waitFor();
  await phone.inspect('backlog');
  page.once('dialog', (dialog) => dialog.accept());
  await phone.button('Delete schedule').click();
  await page.getByRole('region', { name: 'Schedules' }).waitFor({ state: 'detached' });
  await phone.button('Work through the backlog').click();
  await until(() => owner.model.prompts().some((prompt) => prompt.includes('Add a dark theme')));
  expect(phone.complaints).toEqual([]);
});

test('a change to one task makes the page of another read that task’s summary, and nothing else', async () => {
  const owner = await openOwner();
  const [shown, other] = [await owner.begin('Cache the feed'), await owner.begin('Speed up the cart')];
  await Promise.all([shown, other].map(owner.settled));
  await owner.call('task.seen', { task: shown });
  const options = { viewport: { width: 1280, height: 800 } };
  const desk = await openPhone(await sharedBrowser(), (await owner.call('web.pair')).url, { options });
  await desk.openTask(shown);
  await desk.sees('Goal');
  const rename = async (title) => {
    await owner.call('task.rename', { task: other, title });
    await desk.sees(title);
  };
  await rename('A quick cart');

  const calls = [];
  desk.page.on('request', (request) => calls.push([request.url().split('/').at(-1), request.postDataJSON()]));
  await rename('A quicker cart');
  expect(calls).toEqual([['overview.update', { tasks: [other] }]]);
});
