import path from 'node:path';
import { ThemeIcon, Uri, window, workspace, type QuickPickItem } from 'vscode';
import { RunOptions } from '../../model/run';
import { dotted } from '../../model/text';
import { withGitHub } from '../connection/github-log-in';
import { agentSettings, localFolders, requireFolder } from '../connection/workspace';
import type { Services } from '../services';
import { button } from '../ui/draft-box';
import { inertLine, optionsText, t } from '../ui/labels';
import { answered } from '../ui/notifications';
import { agentRow, offeredAgents, pick, separator } from '../ui/rows';
import type { Subject } from '../ui/subject';
import { pickPredecessor } from './backlog';
import { requireCheck } from './checks';
import { MessageBox } from './message-box';
import { pickOption, withChange } from './options';
import { startsLater, startTask, type NewTask } from './start-task';
import { folderOf } from './target';

/** Who does the task, as a row of the box says. */
type Start = { agent?: string; options?: RunOptions; profile?: string };
type Row = QuickPickItem & { start: Start };

/** What the person has chosen beside the prompt. `agent` is the one whose `options` they have set, `issue` a number or a URL. */
type Choices = Omit<NewTask, 'prompt' | 'attachments' | 'profile' | 'options' | 'issue'> & {
  options?: RunOptions;
  issue?: string;
};

export function newTask(services: Services, { project }: Subject, choices: Partial<Choices> = {}): void {
  askForPrompt(services, { directory: requireFolder(folderOf(services, project)), ...choices });
}

function askForPrompt(services: Services, choices: Choices): void {
  const { directory, agent, options, issue, ...rest } = choices;
  const reopen = () => askForPrompt(services, choices);
  const box = new MessageBox<Row>(services, {
    draft: issue ? `issue ${issue}` : 'new',
    recipient: () => Promise.resolve({ directory, agent }),
    reopen,
  });
  const change = (choose: () => Promise<Partial<Choices>>) =>
    box.leave(async () => void (choices = { ...choices, ...(await choose()) }));
  const chooseFolder = async () => ({
    directory: (await answered(window.showWorkspaceFolderPick())).uri.fsPath,
  });

  box.pick.onDidTriggerItemButton(({ item: { start } }) => {
    const chooseOption = async () => ({
      agent: start.agent,
      options: withChange(
        start.options,
        await pickOption(services, { directory, agent: start.agent }, start.options),
      ),
    });
    change(chooseOption).catch(box.fail);
  });
  const question = {
    title: dotted(t`New Task in ${inertLine(path.basename(directory))}`, ...summaryOf(choices)),
    placeholder: issue ? t`Add an instruction, or just press Enter` : t`What should the agent do?`,
    buttons: [
      ...(localFolders().length > 1
        ? [button('folder', t`Choose Another Folder`, () => change(chooseFolder))]
        : []),
      button('calendar', t`When and Where`, () => change(() => pickWhenOrWhere(services, choices))),
    ],
    rows: startRows(services, directory, { agent, options }),
    needsText: !issue,
  };
  box.ask(question, async ({ start }) => {
    const text = box.text.trim() ? box.text : undefined;
    const goal = issue
      ? await withGitHub(services, { directory, issue }, () =>
          services.devam.call('issue.read', { directory, issue, text }),
        )
      : { prompt: text };
    await startTask(services, { directory, attachments: box.attachments, ...goal, ...rest, ...start }).catch(
      (error: unknown) => {
        // The draft keeps only the words, and a time that was mistyped must not become "now".
        if (startsLater(rest)) reopen();
        throw error;
      },
    );
  });
}

/** A row for each agent, the `chosen` one first, then one for each profile in the settings. */
async function startRows({ devam }: Services, directory: string, chosen: Start): Promise<Row[]> {
  if (!workspace.isTrusted) {
    return [
      { label: t`Trust this workspace to start an agent`, iconPath: new ThemeIcon('shield'), start: {} },
    ];
  }
  const options = { iconPath: new ThemeIcon('settings'), tooltip: t`Model, Effort and Mode` };
  const agents = offeredAgents(await devam.call('agent.list', { directory })).map((agent): Row => {
    const row = {
      ...agentRow(agent),
      buttons: agent.takesMessages === 'signals' && !agent.problem ? [options] : [],
    };
    return agent.id === chosen.agent
      ? { ...row, start: chosen, description: optionsText(chosen.options) || row.description }
      : { ...row, start: { agent: agent.id } };
  });
  const folder = workspace.getWorkspaceFolder(Uri.file(directory));
  const profiles = Object.entries(folder ? agentSettings(folder).profiles : {}).map(([name, profile]) => ({
    start: { profile: name },
    label: inertLine(name),
    description: dotted(profile.agent, optionsText(RunOptions.safeParse(profile).data)),
    iconPath: new ThemeIcon('symbol-variable'),
  }));
  return [...agents.toSorted((a, b) => Number(b.start === chosen) - Number(a.start === chosen)), ...profiles];
}

function summaryOf({ issue, start, after, at, every, worktree, untilGreen, addDirs }: Choices): string[] {
  return [
    issue && t`issue ${issue.replace(/.*\//, '')}`,
    start === false && t`for the backlog`,
    after && t`after #${after}`,
    at ?? every,
    worktree && t`in a worktree`,
    untilGreen && t`until the check passes`,
    ...(addDirs ?? []).map((directory) => `+ ${path.basename(directory)}`),
  ].flatMap((part) => (part ? inertLine(String(part), 30) : []));
}

/** One list, in which each choice changes one thing. */
async function pickWhenOrWhere(services: Services, choices: Choices): Promise<Partial<Choices>> {
  const { directory, start, after, at, every, worktree, untilGreen, addDirs } = choices;
  const now = { start: undefined, after: undefined, at: undefined, every: undefined };
  const row = (
    label: string,
    isSet: unknown,
    choose: () => Partial<Choices> | Promise<Partial<Choices>>,
  ) => ({
    label,
    choose,
    iconPath: new ThemeIcon(isSet ? 'check' : 'blank'),
  });
  const ask = async (title: string, prompt: string, value: unknown) => {
    const typed = await answered(
      window.showInputBox({ title, prompt, value: typeof value === 'string' ? value : '' }),
    );
    return typed.trim() || undefined;
  };
  const rows: (QuickPickItem & Partial<Pick<ReturnType<typeof row>, 'choose'>>)[] = [
    separator(t`when`),
    row(t`Now`, !startsLater(choices), () => now),
    row(t`Later, from the backlog`, start === false, () => ({ ...now, start: false })),
    row(t`After another task…`, after, async () => {
      const { number } = await pickPredecessor(services, services.devam.projects.get(directory));
      return { ...now, after: number };
    }),
    row(t`At a time…`, at, async () => ({
      ...now,
      at: await ask(t`Start When?`, t`Such as “22:30”, “tomorrow at 9” or “in 2 hours”`, at),
    })),
    row(t`Again and again…`, every, async () => ({
      ...now,
      every: await ask(t`Start How Often?`, t`Such as “every weekday at 9”, or a cron pattern`, every),
    })),
    separator(t`how`),
    row(t`In a new worktree`, worktree, () => ({ worktree: worktree ? undefined : true })),
    row(t`Send failed checks back to the agent`, untilGreen, async () => {
      if (!untilGreen) await requireCheck(services, directory);
      return { untilGreen: untilGreen ? undefined : true };
    }),
    row(t`With further directories…`, addDirs, async () => {
      if (addDirs) return { addDirs: undefined };
      const dialog = {
        title: t`Further Directories`,
        canSelectFiles: false,
        canSelectFolders: true,
        canSelectMany: true,
      };
      return { addDirs: (await answered(window.showOpenDialog(dialog))).map(({ fsPath }) => fsPath) };
    }),
  ];
  return (await pick(rows, { title: t`When and Where` })).choose?.() ?? {};
}
