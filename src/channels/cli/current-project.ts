import { DevamError } from '../../model/errors';
import type { Shell } from './shell';

/** The id of the project that holds the current directory. */
export async function currentProject(shell: Shell): Promise<string> {
  const folder = shell.io.cwd();
  const project = await shell.call('project.find', { folder });
  if (project) return project.id;
  throw new DevamError('not-found', `${folder} is not in any of Devam's projects. Run this in one that is.`);
}
