import { expect, test } from 'vitest';
import { sharedBrowser } from '../../support/browser';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { openPhone } from '../../support/phone';
import { until } from '../../support/until';

needs('chromium');

async function withPhone() {
  const owner = await openOwner();
  const phone = await openPhone(await sharedBrowser(), (await owner.call('web.pair')).url);
  return { owner, phone, page: phone.page, model: owner.model };
}

test('a device that the desk has allowed types into the live terminal, and turns notifications on and off', async () => {
  const { owner, phone, page, model } = await withPhone();
  model.useTerminal();
  await owner.settled(await owner.begin('Fix the rounding'));
  await phone.openTask(1);
  await page.getByRole('link', { name: 'Terminal' }).click();
  await phone.sees('This device may not use terminals');

  const [{ id: device }] = await owner.call('device.list');
  await owner.call('device.terminal', { device, allow: true });
  await phone.button('Try again').click();
  await until(async () => (await page.getByRole('alert').count()) === 0);
  await page.locator('.terminal-screen').click();
  await page.keyboard.type('typed on the phone');
  await phone.sees('typed on the phone');
  await phone.inspect('terminal');
  await phone.button('Enter').click();
  await until(() => model.prompts().at(-1) === 'typed on the phone');

  // A real subscription would come from the browser's push service, which no test may reach.
  await page.evaluate(async () => {
    const { publicKey } = await crypto.subtle.generateKey({ name: 'ECDH', namedCurve: 'P-256' }, true, [
      'deriveBits',
    ]);
    const encode = (bytes) =>
      btoa(String.fromCharCode(...new Uint8Array(bytes)))
        .replaceAll('+', '-')
        .replaceAll('/', '_')
        .replaceAll('=', '');
    const keys = {
      p256dh: encode(await crypto.subtle.exportKey('raw', publicKey)),
      auth: encode(new Uint8Array(16)),
    };
    const endpoint = `https://${location.host}/push`;
    Notification.requestPermission = async () => 'granted';
    PushManager.prototype.getSubscription = async () => null;
    PushManager.prototype.subscribe = async () => ({ toJSON: () => ({ endpoint, keys }) });
  });
  await phone.goHome();
  await phone.button('Notify me when a task needs me').click();
  await phone.button('Turn notifications off').click();
  await phone.button('Notify me when a task needs me').waitFor();
});

const untidyAnswer = [
  '## What I changed',
  'The totals were rounded **before** tax in `src/checkout/calculateOrderTotalsIncludingRegionalTaxes.ts`.',
  [
    '| Function | Before | After | Callers | Why it matters |',
    '|---|---|---|---|---|',
    '| `calculateOrderTotals` | 19.98 | 19.99 | checkout, invoices | Customers were charged a cent too little on some orders |',
    '| `applyDiscount` | rounded | exact | checkout | Discounts compounded the error |',
  ].join('\n'),
  [
    '```ts',
    ...Array.from(
      { length: 9 },
      (_, at) => `const line${at} = roundHalfEven(subtotal * (1 + rates[region].standard), 2);`,
    ),
    '```',
  ].join('\n'),
  ...Array.from({ length: 40 }, (_, at) => `${at + 1}. A further remark about the order of operations.`),
  'The last one concerns the zeppelin tariff.',
].join('\n\n');

test('an untidy answer and long waiting messages fit a phone, and search opens at a deep hit', async () => {
  const { owner, phone, page, model } = await withPhone();
  model.when('Fix the totals', `@WRITE totals.ts export {};\n@SAY ${untidyAnswer.replaceAll('\n', '\\n')}`);
  const task = await owner.begin(
    'Fix the totals on the checkout page, which are a cent off for some regions',
  );
  await owner.settled(task);
  await owner.begin('Deploy the preview\n@ASK npm run deploy -- --target preview --region eu-central-1');
  await owner.call('run.continue', { task, text: 'Now the invoices\n@HOLD forever' });
  await until(() => model.prompts().length === 3);
  const long = `Then compare with https://example.invalid/${'reports/'.repeat(12)} and tell me which regions still differ`;
  for (const text of [long, 'And update the changelog']) await owner.call('run.continue', { task, text });
  await phone.approval('npm run deploy').waitFor();
  await phone.inspect('two-tasks');

  await phone.openTask(task);
  const queue = page.getByRole('list', { name: 'Messages that wait' });
  await queue.getByText(long).waitFor();
  await phone.inspect('queued');
  await phone.button('Interrupt').click();
  await phone.button('Drop', queue.getByRole('listitem').filter({ hasText: long })).click();
  await queue.getByText(long).waitFor({ state: 'detached' });
  await phone.inspect('held');

  const answer = page.locator('.markdown').first();
  await answer.scrollIntoViewIfNeeded();
  const linesOf = (cell) => {
    const range = new Range();
    range.selectNodeContents(cell);
    return range.getClientRects().length;
  };
  expect(await answer.getByRole('columnheader', { name: 'Before' }).evaluate(linesOf)).toBe(1);
  expect(await answer.locator('pre').innerText()).toMatch(/^const line0 .*const line8 [^\n…]*;\n?$/s);
  await phone.inspect('untidy');
  await phone.button('Send now').click();
  await until(() => model.prompts().at(-1) === 'And update the changelog');

  await phone.goHome();
  const hits = page.getByRole('navigation').getByRole('link');
  await page.getByRole('searchbox').fill('#2');
  await page.locator('.hit').first().waitFor();
  expect(await hits.first().innerText()).toMatch(/^#2 Deploy the preview/);
  await page.getByRole('searchbox').fill('zeppelin');
  await hits.filter({ hasText: 'zeppelin' }).click();
  const deep = page.getByRole('list', { name: 'Timeline' }).getByText('the zeppelin tariff');
  await until(async () => {
    const { y } = await deep.boundingBox();
    return y > 50 && y < 750;
  });
  await phone.inspect('deep-hit');
  expect(phone.complaints).toEqual([]);
});

test('each screen keeps its place: the list where it was, a task at its top, an overview when a rival starts', async () => {
  const { owner, phone, page, model } = await withPhone();
  model.when('Fix the totals', `@SAY ${untidyAnswer.replaceAll('\n', '\\n')}`);
  const task = await owner.begin('Fix the totals');
  await owner.settled(task);
  for (let at = 0; at < 15; at++)
    await owner.call('task.create', { directory: owner.repo, prompt: `Idea ${at}`, start: false });
  await phone.openTask(task);
  await phone.goHome();
  const top = () => page.locator('.panes').evaluate(({ scrollTop }) => scrollTop);
  await page.getByRole('link', { name: 'Backlog and schedules (15)' }).click();
  await phone.sees('Backlog of shop');
  expect(await top()).toBe(0);
  await phone.goHome();
  await until(async () => (await top()) > 0);

  await phone.openTask(task);
  await phone.sees('Latest answer');
  await owner.call('run.follow', { task, relation: 'rival', agent: 'gemini' });
  await page.getByRole('link', { name: /^Gemini CLI/ }).waitFor();
  expect(await page.getByRole('link', { name: 'Overview' }).getAttribute('aria-current')).toBe('page');
});
