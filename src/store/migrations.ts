import { completeSchema } from './schema';
import type { StoreImage } from './snapshot';
import type { Tables } from './tables';

/**
 * Takes the tables from one format to the next. New tables, columns and indexes are added after the last
 * migration, so a format that only adds optional fields needs an empty one.
 */
export type Migration = (tables: Tables) => void;

/** The first takes format 1 to format 2. A released one is never changed. */
export const migrations: readonly Migration[] = [
  // Format 1 kept where a merged task had gone in its title.
  (tables) =>
    tables.run(`
      ALTER TABLE task ADD COLUMN mergedInto NUMERIC;
      UPDATE task SET mergedInto = CAST(substr(title, 14) AS INTEGER)
      WHERE title GLOB 'Merged into #[1-9]*' AND substr(title, 14) NOT GLOB '*[^0-9]*'
        AND id NOT IN (SELECT taskId FROM run)`),
  // Format 3 only adds tables and optional fields.
  () => undefined,
];

export function formatAfter(steps: readonly Migration[]): number {
  return steps.length + 1;
}

/** Changes memory only. */
export function migrate(image: StoreImage, steps: readonly Migration[]): void {
  for (const step of steps.slice(image.format - 1)) step(image.tables);
  completeSchema(image.tables);
  image.format = formatAfter(steps);
}
