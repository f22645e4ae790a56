import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findCommand } from '../../../src/agents/registry';
import { AgentSettings } from '../../../src/model/agent';
import { findExecutable } from '../../../src/platform/find-executable';
import { scratch, writeFiles } from '../../support/scratch';

function homeWith(files) {
  const home = scratch();
  writeFiles(home, files);
  for (const name of Object.keys(files)) fs.chmodSync(path.join(home, name), 0o755);
  return { home, environment: { HOME: home, SHELL: '/bin/bash', PATH: `${home}/own` } };
}

const defaults = AgentSettings.parse({});

test("with no claude on the PATH, the newest copy in Anthropic's extension is used", async () => {
  const copy = (editor, version) =>
    `${editor}/extensions/anthropic.claude-code-${version}-linux-x64/resources/native-binary/claude`;
  const newest = copy('.vscode-server', '2.1.300');
  const { home, environment } = homeWith({ [copy('.vscode', '2.1.99')]: '', [newest]: '', 'bin/claude': '' });
  expect((await findCommand('claude', defaults, environment)).file).toBe(`${home}/${newest}`);
  const withOwn = { ...environment, PATH: `${home}/bin` };
  expect((await findCommand('claude', defaults, withOwn)).file).toBe(`${home}/bin/claude`);
});

test('a setting may name the program from the home folder, and adds arguments', async () => {
  const { home, environment } = homeWith({ 'bin/mine': '' });
  const settings = AgentSettings.parse({ codex: { executable: '~/bin/mine', arguments: ['-v'] } });
  expect(await findCommand('codex', settings, environment)).toEqual({
    file: `${home}/bin/mine`,
    args: ['-v'],
  });
});

test.each([
  ['claude', {}, /not on your PATH.*npm install -g @anthropic-ai\/claude-code.*devam\.claude\.executable/],
  ['codex', { codex: { executable: './codex' } }, /not the full path.*devam\.codex\.executable/],
  ['shell', { shell: { executable: '~' } }, /devam\.shell\.executable/],
  ['gemini', {}, /Gemini CLI.*@google\/gemini-cli.*devam\.gemini\.executable/],
  ['nobody', {}, /no agent "nobody".*claude, codex/],
])('a missing %s is reported with the cause and the next step', async (agent, settings, message) => {
  await expect(
    findCommand(agent, AgentSettings.parse(settings), homeWith({}).environment),
  ).rejects.toMatchObject({
    code: 'agent-missing',
    message: expect.stringMatching(message),
  });
});

test("by Windows's rules a shim's target is started, never the shim", async () => {
  const shim = (line) => `@ECHO off\r\nIF EXIST "%dp0%\\node.exe" (\r\n)\r\n${line}   %*\r\n`;
  const { home } = homeWith({
    'npm/claude': '',
    'npm/claude.ps1': '',
    'npm/claude.cmd': shim('"%dp0%\\node_modules\\claude\\claude.exe"'),
    'npm/codex.cmd': shim('endLocal & "%_prog%"  "%dp0%\\node_modules\\codex\\codex.js"'),
    'npm/both.cmd': '',
    'npm/both.exe': '',
    'npm/batch.cmd': 'echo %1',
    'node/node.exe': '',
  });
  const find = (name) => findExecutable(name, { Path: `${home}/npm:${home}/node` }, 'win32');
  expect(await find('claude')).toEqual({ file: `${home}/npm/node_modules/claude/claude.exe`, args: [] });
  expect(await find('codex')).toEqual({
    file: `${home}/node/node.exe`,
    args: [`${home}/npm/node_modules/codex/codex.js`],
  });
  expect(await find('both')).toEqual({ file: `${home}/npm/both.exe`, args: [] });
  await expect(find('batch')).rejects.toThrow('cmd.exe');
});
