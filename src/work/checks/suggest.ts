import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { decodeText } from '../../model/decode-text';

const Package = z.object({
  scripts: z.record(z.string(), z.unknown()).default({}),
  packageManager: z.string().optional(),
});

/** Scripts and targets that check a project, the most thorough first. */
const checkNames = ['check', 'verify', 'ci', 'test', 'typecheck', 'lint'];
const lockFiles = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };
const onWindows = process.platform === 'win32';

/** The manifests whose tool always has the same command. */
const usualCommands = {
  'Cargo.toml': 'cargo test',
  'go.mod': 'go test ./...',
  'pom.xml': 'mvn test',
  gradlew: onWindows ? 'gradlew test' : './gradlew test',
  'mix.exs': 'mix test',
  'deno.json': 'deno test',
  'Package.swift': 'swift test',
  'pytest.ini': 'pytest',
  '.rspec': 'bundle exec rspec',
};

/** Commands that the manifests in `directory` suggest as its check, the likeliest first. None is run. */
export function suggestionsFor(directory: string): string[] {
  const has = (name: string) => fs.existsSync(path.join(directory, name));
  const read = (name: string) => (has(name) ? decodeText(fs.readFileSync(path.join(directory, name))) : '');
  const targets = (file: string, tool: string) =>
    checkNames
      .filter((name) => new RegExp(`^${name}\\s*:(?!=)`, 'm').test(read(file)))
      .map((name) => `${tool} ${name}`);
  const pythonRunner = has('uv.lock') ? 'uv run ' : has('poetry.lock') ? 'poetry run ' : '';
  const suggestions = [
    ...packageScripts(read('package.json'), Object.entries(lockFiles).find(([name]) => has(name))?.[1]),
    ...targets('Makefile', 'make'),
    ...targets('justfile', 'just'),
    ...(read('pyproject.toml').includes('pytest') ? [`${pythonRunner}pytest`] : []),
    ...Object.entries(usualCommands).flatMap(([name, command]) => (has(name) ? command : [])),
  ];
  return [...new Set(suggestions)];
}

function packageScripts(manifest: string, locked = 'npm'): string[] {
  try {
    const { scripts, packageManager = '' } = Package.parse(JSON.parse(manifest));
    const tool = /^(?:npm|pnpm|yarn|bun)(?=@)/.exec(packageManager)?.[0] ?? locked;
    // `npm init` writes a test script that only fails. `bun test` is Bun's own runner, and not the script.
    return checkNames
      .filter((name) => typeof scripts[name] === 'string' && !scripts[name].includes('no test specified'))
      .map((name) => (name === 'test' && tool !== 'bun' ? `${tool} test` : `${tool} run ${name}`));
  } catch {
    return [];
  }
}
