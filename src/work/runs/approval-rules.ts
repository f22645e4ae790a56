import fs from 'node:fs';
import path from 'node:path';
import type { RuleSummary } from '../../contract/operations/rules';
import { msg, type WithPhrases } from '../../i18n/phrase';
import { always, type Approval, type Ask } from '../../model/approval';
import { DevamError } from '../../model/errors';
import { describeScope, startsWithWords, type RuleScope } from '../../model/rule';
import { isInside } from '../../platform/paths';
import { put } from '../../store/change';
import type { OpenProject } from '../core/projects';
import type { Work } from '../core/work';

/** A rule is an approval that was answered with "always", so it is kept, moved and deleted with its task. */
function rulesIn({ store }: OpenProject, taskId?: string) {
  return store.find('approval', { taskId, state: 'resolved' }).flatMap((approval) => {
    const { ask, answered, revokedAt } = approval;
    const isRule =
      answered?.answer?.decision === 'allow' && answered.answer.choice === always && revokedAt === undefined;
    return isRule && ask.always ? { approval, answered, scope: ask.always } : [];
  });
}

/** The rule that answers a request, if any. A request for which the agent offers no "always" is always asked. */
export function ruleFor(project: OpenProject, { taskId, ask }: Approval) {
  return ask.always && rulesIn(project, taskId).find(({ scope }) => covers(scope, ask));
}

/** Whether all that an agent waits for is being answered by rules, so that it does not wait for the person. */
export function waitsOnlyOnRules({ store }: OpenProject, launchId: string): boolean {
  const open = store.find('approval', { launchId, state: ['pending', 'answer-sent'] });
  return open.length > 0 && open.every(({ answered }) => answered?.rule !== undefined);
}

/** The ask, with an offer that would cover this very request. A prefix never covers a compound command. */
export function withSoundOffer(ask: Ask): Ask {
  if (!ask.always || covers(ask.always, ask)) return ask;
  return { ...ask, always: ask.kind === 'command' ? { kind: 'command', command: ask.command } : undefined };
}

function covers(scope: RuleScope, ask: Ask): boolean {
  // A request that names no files could change any.
  if (ask.kind === 'files' && ask.paths.length === 0) return false;
  switch (scope.kind) {
    case 'prefix':
      return ask.kind === 'command' && startsWithWords(ask.command, scope.words);
    case 'command':
      return ask.kind === 'command' && ask.command === scope.command;
    case 'files':
      return ask.kind === 'files' && ask.paths.every((file) => scope.paths.includes(file));
    case 'folder':
      return ask.kind === 'files' && ask.paths.every((file) => isPlainFileIn(scope.directory, file));
    case 'tool':
      return ask.kind === 'tool' && ask.tool === scope.tool;
  }
}

/** Hidden files hold git's hooks and the agents' own permissions, and a link may lead out of the folder. */
function isPlainFileIn(directory: string, file: string): boolean {
  if (!path.isAbsolute(file) || file.split(/[/\\]/).includes('..') || !isInside(directory, file))
    return false;
  let current = directory;
  return path
    .relative(directory, file)
    .split(path.sep)
    .every((name) => !name.startsWith('.') && !isLink((current = path.join(current, name))));
}

function isLink(file: string): boolean {
  try {
    return fs.lstatSync(file).isSymbolicLink();
  } catch {
    // It is yet to be made.
    return false;
  }
}

export const ruleHandlers = {
  async 'rule.list'(work: Work, input: { task?: number }): Promise<WithPhrases<RuleSummary>[]> {
    const context = input.task === undefined ? undefined : await work.projects.task(input.task);
    const projects = context ? [context.project] : await work.projects.all();
    const summaries = projects.flatMap((project) =>
      rulesIn(project, context?.task.id).flatMap(({ approval: { id, taskId }, answered, scope }) => {
        const task = project.store.get('task', taskId);
        const applied = project.store
          .find('approval', { taskId, state: 'resolved' })
          .filter((each) => each.answered?.rule === id).length;
        const origin = { createdAt: answered.at, channel: answered.channel };
        return task
          ? {
              id,
              task: task.number,
              title: task.title,
              scope,
              covers: describeScope(scope),
              ...origin,
              applied,
            }
          : [];
      }),
    );
    return summaries.sort((a, b) => a.createdAt - b.createdAt);
  },

  async 'rule.revoke'(work: Work, { rule }: { rule: string }): Promise<void> {
    for (const project of await work.projects.all()) {
      const { approval } = rulesIn(project).find((each) => each.approval.id === rule) ?? {};
      if (!approval) continue;
      project.commit(project.store.get('task', approval.taskId), [
        put('approval', { ...approval, revokedAt: work.options.now() }),
      ]);
      return;
    }
    throw new DevamError('not-found', msg`There is no rule ${rule}. \`devam rules\` lists them.`);
  },
};
