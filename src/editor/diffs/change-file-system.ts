import { Disposable, FileSystemError, FileType, workspace, type FileSystemProvider, type Uri } from 'vscode';
import type { Services } from '../services';
import { changeAt, changeScheme, type ChangeSide } from './change-uri';

/** Both sides of every diff, read from the record. They never change, so there is nothing to watch. */
export function serveChanges({ devam }: Services): Disposable[] {
  const nothing = () => new Disposable(() => undefined);
  const refuse = (uri: Uri) => {
    throw FileSystemError.NoPermissions(uri);
  };
  const provider: FileSystemProvider = {
    stat(uri) {
      existing(uri);
      return { type: FileType.File, ctime: 0, mtime: 0, size: 0 };
    },
    async readFile(uri) {
      const { task, content } = existing(uri);
      if ('words' in content) return Buffer.from(content.words);
      return Buffer.from(await devam.call('changes.read', { task, hash: content.hash }), 'base64');
    },
    readDirectory: () => [],
    onDidChangeFile: nothing,
    watch: nothing,
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return [
    workspace.registerFileSystemProvider(changeScheme, provider, { isCaseSensitive: true, isReadonly: true }),
  ];
}

function existing(uri: Uri): ChangeSide {
  const side = changeAt(uri);
  if (!side) throw FileSystemError.FileNotFound(uri);
  return side;
}
