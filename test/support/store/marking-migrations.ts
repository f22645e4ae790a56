import { migrations } from '../../../src/store/migrations';

/** The released migrations, and then some that each add one mark to the project's notes, so that a skipped or repeated one shows. */
export function markingMigrations(count) {
  const mark = (tables) => tables.run(`UPDATE project SET notes = notes || '*'`);
  return [...migrations, ...Array(count).fill(mark)];
}
