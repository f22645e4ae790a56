import { isHomeOrRoot } from '../../changes/listing';
import { locate, realDirectory } from '../../changes/locate';
import { accessOf, type Caller } from '../../contract/operations/callers';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { isInside } from '../../platform/paths';
import { ownEnvironment } from '../core/environments';

/** Each is read at every checkpoint. */
const mostAdded = 10;

/** The further directories of a new task in `checkout`, as real paths, none of which holds another. */
export async function checkAddDirs(
  asked: string[] | undefined,
  checkout: string,
  caller: Caller,
): Promise<string[] | undefined> {
  if (!asked?.length) return undefined;
  if (accessOf(caller) !== 'desk')
    throw new DevamError('refused', msg`Only you, at the desk, can give a task further directories.`);
  if (asked.length > mostAdded)
    throw new DevamError('too-large', msg`A task can have ${mostAdded} further directories.`);

  const environment = ownEnvironment();
  const project = await locate(checkout, environment);
  const directories = [...new Set(await Promise.all(asked.map(realDirectory)))];
  for (const directory of directories) {
    if (isHomeOrRoot({ directory, environment }))
      throw new DevamError(
        'bad-input',
        msg`${directory} is a home folder or a whole disk. Add a smaller folder.`,
      );
    const { root } = await locate(directory, environment);
    if (root === project.root || isInside(checkout, directory) || isInside(directory, checkout))
      throw new DevamError(
        'bad-input',
        msg`${directory} is part of this project, or holds it. A further directory must lie apart from it.`,
      );
  }
  return directories.filter((each) => !directories.some((other) => other !== each && isInside(other, each)));
}
