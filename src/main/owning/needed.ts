import { hasUnattendedWork } from '../../work/backlog/unattended';
import { chatsOf } from '../../work/channels/chat';
import { siteOf } from '../../work/channels/web/site';
import type { Work } from '../../work/core/work';
import { keepsOwnerBusy } from '../../work/forge/watch';

/** Whether anything would be missed if this owner went while nobody is connected. */
export async function isNeeded(work: Work): Promise<boolean> {
  const projects = await work.projects.all();
  return (
    projects.some(
      ({ store }) => store.count('launch') + store.count('run', { resumesAt: { from: 0 } }) > 0,
    ) ||
    hasUnattendedWork(work) ||
    keepsOwnerBusy(work) ||
    [...chatsOf(work).values()].some((chat) => chat.token !== undefined) ||
    (await siteOf(work).status()).on
  );
}
