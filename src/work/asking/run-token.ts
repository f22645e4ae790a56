import { createHmac } from 'node:crypto';
import path from 'node:path';
import * as z from 'zod';
import { newToken, sameToken } from '../../platform/ids';
import { JsonFile } from '../../store/json-file';
import { perWork } from '../per-work';
import type { Work } from '../work';

/** A token is a launch's id, signed. So any later owner can check it, and it is worth nothing once the launch is gone. */
export function tokenFor(work: Work, launchId: string): string {
  return `${launchId}.${createHmac('sha256', signing(work).key).update(launchId).digest('base64url')}`;
}

export function launchIdOf(work: Work, token: string): string | undefined {
  const [launchId = ''] = token.split('.');
  return sameToken(token, tokenFor(work, launchId)) ? launchId : undefined;
}

const signing = perWork(({ setting }) => {
  const format = { version: 1, schema: z.object({ key: z.string() }), initial: () => ({ key: newToken() }) };
  const file = JsonFile.open(path.join(setting.home.root, 'run-tokens.json'), format);
  if (!file.saved) file.set(file.get());
  return file.get();
});
