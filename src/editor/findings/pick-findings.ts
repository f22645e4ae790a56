import { l10n, ThemeIcon, window, type QuickPickItem } from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import type { FindingRecord } from '../../contract/task-record';
import { DevamError } from '../../model/errors';
import { dotted } from '../../model/text';
import type { Services } from '../services';
import { inertLine } from '../text/inert';
import { taskName } from '../text/wording';
import { authorName, openOnes, placeName, severityIcon, severityName } from './finding-words';

type Row = QuickPickItem & { finding: FindingRecord };

/** Lets the person tick and dismiss. Their ticks are kept even if they cancel, which answers with nothing. */
export async function pickFindings(
  services: Services,
  task: TaskSummary,
  alsoTicked: string | undefined,
): Promise<FindingRecord[] | undefined> {
  const { devam, errors } = services;
  const dismiss = { iconPath: new ThemeIcon('trash'), tooltip: l10n.t('Dismiss') };
  const rows = (await findingRows(services, task)).map((row) => ({ ...row, buttons: [dismiss] }));
  const pick = window.createQuickPick<Row>();
  pick.title = l10n.t('Send Findings of {0}', taskName(task, 60));
  pick.placeholder = l10n.t('Tick what should be fixed, then press Enter');
  pick.canSelectMany = pick.matchOnDetail = pick.keepScrollPosition = true;
  pick.items = rows;
  pick.selectedItems = rows.filter(({ finding }) => finding.ticked || finding.id === alsoTicked);

  pick.onDidTriggerItemButton(({ item }) => {
    const dismissed = { task: task.number, findings: [item.finding.id], state: 'dismissed' as const };
    devam.call('findings.mark', dismissed).catch((error: unknown) => errors.show(error));
    const ticked = pick.selectedItems.filter((row) => row !== item);
    pick.items = pick.items.filter((row) => row !== item);
    pick.selectedItems = ticked;
    if (pick.items.length === 0) pick.hide();
  });
  const accepted = await new Promise<boolean>((resolve) => {
    pick.onDidAccept(() => pick.selectedItems.length > 0 && resolve(true));
    pick.onDidHide(() => resolve(false));
    pick.show();
  });
  const [all, chosen] = [
    pick.items.map(({ finding }) => finding),
    pick.selectedItems.map(({ finding }) => finding),
  ];
  pick.dispose();

  for (const ticked of [true, false]) {
    const changed = all.filter((each) => chosen.includes(each) === ticked && each.ticked !== ticked);
    const findings = changed.map(({ id }) => id);
    if (findings.length > 0) await devam.call('findings.mark', { task: task.number, findings, ticked });
  }
  return accepted ? chosen : undefined;
}

/** A row for each open finding, whether or not its place exists. */
export async function findingRows({ devam }: Services, task: TaskSummary): Promise<Row[]> {
  const open = openOnes(await devam.call('findings.list', { task: task.number }));
  if (open.length === 0) {
    const message = l10n.t(
      '#{0} has no open finding. Have it reviewed, or comment on its changes.',
      task.number,
    );
    throw new DevamError('not-found', message);
  }
  return open.map((finding) => ({
    finding,
    label: inertLine(finding.text, 200),
    iconPath: severityIcon(finding),
    detail: dotted(severityName(finding), placeName(finding), authorName(finding, task)),
  }));
}
