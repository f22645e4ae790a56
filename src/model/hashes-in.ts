import type { FileChange } from './file-change';
import type { Finding } from './finding';
import type { Revert } from './revert';

interface Records {
  files: Pick<FileChange, 'before' | 'after'>[];
  reverts: Revert[];
  findings: Pick<Finding, 'anchor'>[];
}

/** The file contents that these records point at. */
export function hashesIn({ files, reverts, findings }: Records): string[] {
  const changes = [
    ...files,
    ...reverts.flatMap((revert) => [
      ...revert.files,
      ...(revert.brought ?? []),
      ...(revert.pending?.files ?? []),
    ]),
  ];
  return [
    ...changes.flatMap(({ before, after }) => [before?.hash, after?.hash]),
    ...reverts.flatMap(({ conflicted = [] }) => conflicted.map(({ staged }) => staged?.hash)),
    ...findings.map(({ anchor }) => anchor),
  ].filter((hash) => hash !== undefined);
}
