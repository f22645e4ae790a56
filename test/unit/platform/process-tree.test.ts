import { expect, test } from 'vitest';
import { rowsFromPs, treeIn } from '../../../src/platform/processes';

// In the form that the manual of macOS's `ps` gives. It was not recorded on a Mac.
const listing = `
  501     1   501 Mon Mar  2 09:00:00 2026     /Applications/Editor.app/Contents/MacOS/Electron HOME=/Users/a
 7001   501  7001 Mon Mar  2 10:15:07 2026     claude --resume 2024 DEVAM_TREE=ours
 7002  7001  7001 Mon Mar  2 10:15:09 2026     /bin/zsh -c make
 7003  7002  7003 Mon Mar  2 10:15:09 2026     make
 7004     1  7004 Mon Mar  2 10:16:00 2026     node server.js DEVAM_TREE=ours
 7005     1  7005 Mon Mar  2 10:16:00 2026     node server.js DEVAM_TREE=theirs
`;
const seen = (pid, time) => ({ pid, started: String(Date.parse(`2026-03-02T${time}Z`)) });

test("a tree on macOS is its roots, what carries its mark, and those processes' descendants", () => {
  expect(treeIn(rowsFromPs(listing, 'DEVAM_TREE=ours'), [])).toEqual([7001, 7004, 7002, 7003]);
  expect(treeIn(rowsFromPs(listing, 'DEVAM_TREE=none'), [seen(7002, '10:15:09.400')])).toEqual([7002, 7003]);
});

test('a process that started after the root was seen only has its pid, and is left alone', () => {
  expect(treeIn(rowsFromPs(listing, 'DEVAM_TREE=none'), [seen(7002, '10:15:08.900')])).toEqual([]);
});
