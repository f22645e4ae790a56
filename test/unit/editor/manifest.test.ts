import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import manifest from '../../../package.json';
import strings from '../../../package.nls.json';
import { agentsOf } from '../../../src/agents/registry';
import { commandTable } from '../../../src/editor/commands/command-table';
import { agentSettings } from '../../../src/editor/connection/workspace';
import { AgentSettings, CustomAgent } from '../../../src/model/agent';
import { root } from '../../support/scratch';

const { configuration } = vi.hoisted(() => ({ configuration: {} }));
vi.mock('vscode', () => ({ env: { language: 'en' }, workspace: { getConfiguration: () => configuration } }));

const { contributes, capabilities } = manifest;
const settings = contributes.configuration.properties;
const commands = Object.keys(commandTable);
const found = (value, pattern) => [
  ...new Set([...JSON.stringify(value).matchAll(pattern)].map(([, part]) => part)),
];

test('the commands in package.json are those in the code', () => {
  expect(contributes.commands.map(({ command }) => command).sort()).toEqual(commands.toSorted());
});

test('menus, keys, welcome views and the walkthrough name only commands that exist', () => {
  const named = found(
    [contributes.menus, contributes.keybindings, contributes.walkthroughs, strings],
    /(?:command":"|command:)(devam\.\w+)/gi,
  );
  expect(commands).toEqual(expect.arrayContaining(named));
});

test('every string is used, and none is missing', () => {
  expect(found(manifest, /"%([\w.]+)%"/g).sort()).toEqual(Object.keys(strings).sort());
});

test('every setting that shapes a launch is declared, restricted, and has the model’s default', () => {
  const read = new Set();
  const get = (key) => (
    settings[`devam.${key}`] && read.add(`devam.${key}`),
    settings[`devam.${key}`]?.default
  );
  Object.assign(configuration, { get }, ...Object.keys(settings).map((id) => ({ [id.split('.')[1]]: {} })));
  const programs = Object.fromEntries(agentsOf(AgentSettings.parse({})).map(({ id }) => [id, {}]));
  expect(agentSettings({ name: 'shop' })).toEqual(AgentSettings.parse(programs));
  expect(capabilities.untrustedWorkspaces.restrictedConfigurations.toSorted()).toEqual([...read].sort());
  expect(Object.keys(AgentSettings.shape).filter((key) => !settings[`devam.${key}`])).toEqual([]);
});

test('the Settings editor knows every field of a custom agent', () => {
  expect(Object.keys(settings['devam.customAgents'].items.properties).sort()).toEqual(
    Object.keys(CustomAgent.shape).sort(),
  );
});

test('the icons and pictures exist', () => {
  const missing = found(manifest, /"((?:media|docs)\/[^"]+)"/g).filter(
    (file) => !fs.existsSync(path.join(root, file)),
  );
  expect(missing).toEqual([]);
});
