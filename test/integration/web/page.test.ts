import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sharedBrowser } from '../../support/browser';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { openPhone } from '../../support/phone';
import { repository, scratch } from '../../support/scratch';
import { openTunnel } from '../../support/web/tunnel';

needs('chromium');

const login = `export function afterLogin(request) {\n  const target = request.query.next;\n  return redirect('/');\n}\n`;
const fixed = login.replace(
  "redirect('/')",
  "redirect(isOurs(target) ? target : '/'); // <b>never</b> another site",
);

test('work is started, approved, read and continued from a phone behind a tunnel', async () => {
  const desk = await openOwner({ files: { 'login.js': login, 'fixed.txt': fixed } });
  const { devam, settled, model } = desk;
  const { port } = await devam('web', 'on');
  const tunnel = await openTunnel(port);
  await devam('web', 'on', '--public-address', tunnel.url);
  const { code } = await devam('pair');
  const phone = await openPhone(await sharedBrowser(), `${tunnel.url}#pair=${code}`, { name: 'Pocket' });
  const { page } = phone;
  expect(page.url()).not.toContain(code);

  const command = 'cp fixed.txt login.js && test -s login.js';
  model.when(
    'Fix the login redirect',
    `@ASK ${command}\n@SAY Login now returns to the page you came from, and **only** within the shop.`,
  );
  expect(await phone.newTask('Fix the login redirect', { project: 'shop', agent: 'Claude Code' })).toMatch(
    /^Started #1 .* Claude Code \(run 1\)/,
  );
  await phone.goHome();
  await phone.approval(command).waitFor();
  await phone.inspect('approval');
  await phone.allow(command);
  const { approvals } = await settled(1);
  expect(approvals).toMatchObject([{ state: 'resolved', answered: { channel: 'web', by: 'Pocket' } }]);
  expect(fs.readFileSync(path.join(desk.repo, 'login.js'), 'utf8')).toBe(fixed);

  await page.getByRole('link', { name: /^Changes/ }).click();
  await phone.sees('// <b>never</b> another site');
  expect(await page.locator('.diff-line[data-sign="-"]').innerText()).toMatch(
    /^3\s+-\s+return redirect\('\/'\);$/,
  );
  await phone.inspect('changes');
  expect(phone.complaints).toEqual([]);

  // The message arrives and its answer is lost. Sent again after a reload, it is still one message.
  await phone.goHome();
  model.when('make the button green', '@SAY The button is green.');
  tunnel.losesAnswerTo = 'words.say';
  await phone.box.fill('make the button green');
  await phone.button('Send').click();
  await phone.sees('This may not have arrived');
  tunnel.losesAnswerTo = undefined;
  await page.reload();
  await phone.sees('This may not have arrived');
  await phone.button('Send').click();
  await phone.sees(/Sent to #1 .* Claude Code \(run 1\)/);
  expect(await phone.box.inputValue()).toBe('');
  const [run] = (await settled(1)).runs;
  const messages = [...run.turns.flatMap((turn) => turn.messages), ...run.messages];
  expect(messages.map(({ text }) => text)).toEqual(['Fix the login redirect', 'make the button green']);

  tunnel.cut();
  await phone.reaches('Unreachable');
  await phone.inspect('unreachable');
  await devam('new', '--no-run', 'Export orders as CSV');
  tunnel.down = false;
  await page.evaluate('dispatchEvent(new Event("online"))');
  await phone.reaches('Online');
  await phone.sees('Export orders as CSV');

  expect(await phone.say('what happened with the login redirect?')).toMatch(/^#1 /);
  expect(await phone.reply.innerText()).toContain('The button is green.');
  await phone.inspect('recall');

  const window = await desk.connect();
  await window.call('findings.add', {
    id: 'f',
    task: 1,
    path: 'login.js',
    line: 3,
    severity: 'high',
    text: '`isOurs` is never imported',
  });
  await phone.reply.getByRole('link', { name: 'Open #1' }).click();
  await phone.button('Send 1 to Claude Code').waitFor();
  await page.emulateMedia({ colorScheme: 'dark' });
  await phone.inspect('task');
  model.when('never imported', '@SAY Imported it.');
  await phone.button('Send 1 to Claude Code').click();
  await phone.sees('Imported it.');

  await phone.box.fill('a private draft');
  const [device] = await devam('devices');
  await devam('devices', 'revoke', device.id);
  await phone.sees('This device is no longer paired.');
  expect(await page.locator('body').innerText()).not.toMatch(/login/i);
  expect(await page.evaluate('localStorage.length')).toBe(0);
  await phone.inspect('revoked');
});

test('on a desktop the page lists and searches every project, and asks before it guesses', async () => {
  const owner = await openOwner();
  const blog = repository(undefined, path.join(scratch(), 'blog'));
  await owner.addProject(blog);
  fs.rmSync(path.join(owner.environment.HOME, 'bin'), { recursive: true });
  const later = { directory: blog, agent: 'claude', start: false };
  await owner.begin('Cache the product list', { start: false });
  await owner.begin('Cache the feed <img src=x onerror=alert(1)>', later);
  await owner.begin('Write the release notes', later);
  const options = { viewport: { width: 1280, height: 800 } };
  const desktop = await openPhone(await sharedBrowser(), (await owner.call('web.pair')).url, { options });
  const list = desktop.page.getByRole('navigation');
  await desktop.sees('Cache the feed <img src=x onerror=alert(1)>');

  owner.clock.advance(4 * 60 * 60 * 1000);
  expect(await desktop.say('make it faster')).toBe('Still #3?');
  expect(await desktop.say('mark the cache task done')).toBe('Which task do you mean?');
  await desktop.inspect('desktop-question');
  expect(await desktop.choose(/#1 /)).toBe('Marked #1 Cache the product list done.');
  await list.getByText('product list').waitFor({ state: 'detached' });

  await list.getByRole('searchbox').fill('produ');
  await list.locator('mark').waitFor();
  await desktop.openTask(1);
  await desktop.button('Reopen').waitFor();
  await desktop.page.emulateMedia({ colorScheme: 'dark' });
  await desktop.inspect('desktop-task');
  await desktop.page.getByRole('link', { name: 'New task' }).click();
  await desktop.sees('No agent that can be used from here was found.');
  await desktop.inspect('desktop-new');
  expect(desktop.complaints).toEqual([]);

  desktop.page.once('dialog', (dialog) => dialog.accept());
  await desktop.button('Unpair this device').click();
  await desktop.sees('Pair this device');
  expect(await owner.call('device.list', {})).toEqual([]);
});
