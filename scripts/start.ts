// Opens the packaged extension in VS Code: the desktop one if `code` is on PATH, else code-server on loopback.
import path from 'node:path';
import { messageOf } from '../src/model/errors';
import { openDesktop, serveEditor } from './open-editor';
import { cache, onPath } from './parts';

async function start(): Promise<number> {
  const folder = path.resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.');
  const code = onPath('code');
  if (code) return openDesktop(code, folder);
  const port = process.env.PORT ?? '8417';
  return serveEditor({ folder, environment: process.env, profile: path.join(cache, 'start'), port });
}

start().then(
  (status) => (process.exitCode = status),
  (error: unknown) => {
    console.error(`No editor could be started. ${messageOf(error)}`);
    console.error("Put VS Code's `code` or micromamba on PATH, or install devam.vsix in your editor.");
    process.exitCode = 1;
  },
);
