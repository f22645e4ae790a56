import path from 'node:path';
import { isInside } from '../platform/paths';

/**
 * A task's changes name the files of its run's directory by relative paths, and those of its further directories by
 * absolute ones. A `Place` is one of these directories, with the way between the two kinds of name.
 */
export interface Place {
  directory: string;
  /** What its files' names begin with in the task's changes. */
  prefix: string;
}

interface Named {
  path: string;
  renamedFrom?: string;
}

export const isInAddedDirectory = (file: Named) => path.isAbsolute(file.path);

export const addedPlace = (directory: string): Place => ({
  directory,
  prefix: `${directory.replaceAll(path.sep, '/')}/`,
});

/** Where a file of the task's changes is. A name that no added directory holds is left to `directory` to refuse. */
export function placeOf(name: string, directory: string, addDirs: string[] = []): Place {
  const added = path.isAbsolute(name) && addDirs.find((each) => isInside(each, name));
  return added ? addedPlace(added) : { directory, prefix: '' };
}

/** The run's directory, and each added one that holds any of `files`. `own` picks out a place's files, by their names there. */
export function placesOf(files: Named[], directory: string, addDirs: string[] = []) {
  const directoryOf = (file: Named) => placeOf(file.path, directory, addDirs).directory;
  const used = addDirs.filter((each) => files.some((file) => directoryOf(file) === each));
  return [{ directory, prefix: '' }, ...used.map(addedPlace)].map((place) => ({
    ...place,
    own: <Some extends Named>(all: Some[] = []) =>
      renamed(
        all.filter((file) => directoryOf(file) === place.directory),
        (name) => name.slice(place.prefix.length),
      ),
  }));
}

/** A place's files, by their names in the task's changes. */
export function prefixed<Some extends Named>({ prefix }: Place, files: Some[]): Some[] {
  return renamed(files, (name) => prefix + name);
}

/** Names the files of added directories from `directory`, as in `../lib/index.ts`. */
export function relativeTo<Some extends Named>(directory: string, files: Some[]): Some[] {
  return renamed(files, (name) =>
    path.isAbsolute(name) ? path.relative(directory, name).replaceAll(path.sep, '/') : name,
  );
}

function renamed<Some extends Named>(files: Some[], rename: (name: string) => string): Some[] {
  return files.map((file) => ({
    ...file,
    path: rename(file.path),
    ...(file.renamedFrom && { renamedFrom: rename(file.renamedFrom) }),
  }));
}
