import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { cache, condaPackage, debianPackage, onPath } from './parts';

const prefix = path.join(cache, 'wine');
export const windowsNode = path.join(cache, 'windows-node/node.exe');

export const wineEnvironment = {
  PATH: process.env.PATH,
  HOME: prefix,
  LANG: 'C.UTF-8',
  WINEPREFIX: prefix,
  WINEDEBUG: '-all',
  // Wine would offer to download its .NET and its browser.
  WINEDLLOVERRIDES: 'mscoree,mshtml=',
};

/** Wine from Debian, set to be Windows 10, and Node for Windows from conda-forge. */
export function installWine(): void {
  debianPackage('wine wine64', () => onPath('wine') !== undefined).install();
  if (!fs.existsSync(windowsNode)) condaPackage(path.dirname(windowsNode), '--platform=win-64', 'nodejs=22');
  if (fs.existsSync(path.join(prefix, 'system.reg'))) return;
  fs.mkdirSync(prefix, { recursive: true });
  execFileSync('wine', ['winecfg', '-v', 'win10'], { env: wineEnvironment, stdio: 'ignore' });
}
