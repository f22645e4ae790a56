import { Uri } from 'vscode';
import * as z from 'zod';
import { ContentHash } from '../../model/file-change';
import { Ordinal } from '../../model/values';

export const changeScheme = 'devam-change';

/** One side of one file in a diff. Its URI holds all of it, so that it opens again after a reload. */
const ChangeSide = z.object({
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
  return Uri.from({ scheme: changeScheme, path: `/${side.path}`, query: JSON.stringify(side) });
}

/** Nothing for another URI, such as one that an extension made by joining a path to one of these. */
export function changeAt(uri: Uri): ChangeSide | undefined {
  if (uri.scheme !== changeScheme || !uri.query.startsWith('{')) return undefined;
  const side = ChangeSide.safeParse(JSON.parse(uri.query)).data;
  return side && uri.path === `/${side.path}` ? side : undefined;
}
