/** Migrations that each add one mark to the project's notes, so that a skipped or repeated one shows. */
export function markingMigrations(count) {
  return Array.from(
    { length: count },
    () => (tables) => tables.run(`UPDATE project SET notes = notes || '*'`),
  );
}
