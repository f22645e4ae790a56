import { beforeEach } from 'vitest';
import { isCi, parts } from '../../scripts/parts';

/** Call first in a file or a `describe`. Without one of these parts its tests are skipped aloud, or fail in CI. */
export function needs(...names: (keyof typeof parts)[]) {
  const absent = names.find((name) => !parts[name].isPresent());
  if (!absent) return;
  const reason = `${absent} is not installed. ${parts[absent].advice}`;
  beforeEach(({ skip, task }) => {
    if (isCi) throw new Error(reason);
    process.stderr.write(`SKIPPED "${task.name}": ${reason}\n`);
    skip(reason);
  });
}
