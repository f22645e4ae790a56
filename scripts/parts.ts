import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import which from 'which';

/** A real program that tests run, beside the project's own packages. */
export interface Part {
  isPresent(): boolean;
  /** Throws when this machine has no way to get it. */
  install(): void;
  /** What a person can do instead. */
  advice: string;
}

export const root = path.join(__dirname, '..');
export const cache = path.resolve(process.env.DEVAM_TEST_CACHE || path.join(os.homedir(), '.cache', 'devam'));

const codeServerVersion = process.env.DEVAM_TEST_CODE_SERVER || '4.114.0';
const codeServerPrefix = path.join(cache, `code-server-${codeServerVersion}`);

/** Its own `code-server` wrapper would take `node` from PATH, which may be too old for it. */
export const codeServer = {
  node: path.join(codeServerPrefix, 'bin/node'),
  entry: path.join(codeServerPrefix, 'share/code-server/out/node/entry.js'),
};

export const findChromium = () =>
  onPath('chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome');

export const parts = {
  agents: npmPackages('test/agents', 'claude', 'codex', 'gemini'),
  'wide-agents': npmPackages('test/agents/wide', 'opencode', 'qwen'),
  'code-server': {
    isPresent: () => fs.existsSync(codeServer.entry) && fs.existsSync(codeServer.node),
    install() {
      if (!this.isPresent()) condaPackage(codeServerPrefix, `code-server=${codeServerVersion}`);
    },
    advice: 'Put micromamba on PATH and run this again.',
  },
  chromium: debianPackage('chromium-headless-shell', () => findChromium() !== undefined),
  sqlite3: debianPackage('sqlite3', () => onPath('sqlite3') !== undefined),
} satisfies Record<string, Part>;

export const isCi = process.env.CI === 'true';

export function onPath(...names: string[]): string | undefined {
  return names.map((name) => which.sync(name, { nothrow: true })).find((found) => found !== null);
}

function npmPackages(folder: string, ...programs: string[]): Part {
  return {
    isPresent: () =>
      programs.every((name) => fs.existsSync(path.join(root, folder, 'node_modules/.bin', name))),
    install: () => run(process.execPath, 'scripts/install-packages.mjs', folder),
    advice: `Run \`npm ci\` in ${folder}.`,
  };
}

/** Makes `prefix` anew, with these packages of conda-forge. */
export function condaPackage(prefix: string, ...specs: string[]): void {
  const conda = onPath('micromamba', 'mamba', 'conda');
  if (!conda) throw new Error('micromamba is not on PATH.');
  fs.rmSync(prefix, { recursive: true, force: true });
  run(conda, 'create', '-qy', '-p', prefix, '-c', 'conda-forge', ...specs);
}

/** `name` may be several names, with spaces between them. */
export function debianPackage(name: string, isPresent: () => boolean): Part {
  return {
    isPresent,
    install() {
      if (isPresent()) return;
      if (!onPath('apt-get')) throw new Error('This system has no apt-get.');
      const isRoot = process.getuid?.() === 0;
      if (!isRoot && !isCi) throw new Error('Installing it takes root.');
      const apt = ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq'];
      for (const step of [['update'], ['install', '-y', '--no-install-recommends', ...name.split(' ')]]) {
        if (isRoot) run('env', ...apt, ...step);
        else run('sudo', '-n', 'env', ...apt, ...step);
      }
    },
    advice: `Install ${name} with your system's package manager.`,
  };
}

function run(file: string, ...args: string[]): void {
  execFileSync(file, args, { cwd: root, stdio: ['ignore', 2, 2] });
}
