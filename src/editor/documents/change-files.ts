import path from 'node:path';
import { Disposable, FileSystemError, FileType, Uri, workspace, type FileSystemProvider } from 'vscode';
import * as z from 'zod';
import { ContentHash } from '../../model/file-change';
import { Ordinal } from '../../model/values';
import type { OwnerConnection } from '../connection/owner-connection';

export const changeScheme = 'devam-change';

/** One side of one file in a diff. Its URI holds all of it, so that it opens again after a reload. */
export const ChangeSide = z.object({
  task: Ordinal,
  run: Ordinal,
  path: z.string(),
  side: z.enum(['before', 'after']),
  /** The file's bytes, or Devam's words in place of bytes that cannot be shown. */
  content: z.union([z.object({ hash: ContentHash }), z.object({ words: z.string() })]),
  /** On the side after a change: the contents of the side before it. */
  against: ContentHash.optional(),
});
export type ChangeSide = z.infer<typeof ChangeSide>;

export function changeUri(side: ChangeSide): Uri {
  return Uri.from({ scheme: changeScheme, path: uriPathOf(side.path), query: JSON.stringify(side) });
}

/** A file of a further directory has an absolute path, and a URI's must not start with two slashes. */
export function uriPathOf(file: string): string {
  return `/${(path.isAbsolute(file) ? file.replaceAll(path.sep, '/') : file).replace(/^\/+/, '')}`;
}

/** Undefined for another URI, such as one that an extension made by joining a path to one of these. */
export function changeAt(uri: Uri): ChangeSide | undefined {
  if (uri.scheme !== changeScheme || !uri.query.startsWith('{')) return undefined;
  const side = ChangeSide.safeParse(JSON.parse(uri.query)).data;
  return side && uri.path === uriPathOf(side.path) ? side : undefined;
}

/** Both sides of every diff, read from the record. They never change, so there is nothing to watch. */
export function serveChanges({ devam }: { devam: OwnerConnection }): Disposable[] {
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
