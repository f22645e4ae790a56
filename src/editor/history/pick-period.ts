import { l10n, window } from 'vscode';
import * as z from 'zod';
import type { Period } from '../../contract/operations/transfer';

export async function pickPeriod(title: string): Promise<Period | undefined> {
  const rows: { label: string; period?: Period }[] = [
    { label: l10n.t('Last 7 days'), period: { from: daysAgo(6), to: daysAgo(0) } },
    { label: l10n.t('Today'), period: { from: daysAgo(0), to: daysAgo(0) } },
    { label: l10n.t('Yesterday'), period: { from: daysAgo(1), to: daysAgo(1) } },
    { label: l10n.t('Last 30 days'), period: { from: daysAgo(29), to: daysAgo(0) } },
    { label: l10n.t('All time'), period: {} },
    { label: l10n.t('Other days…') },
  ];
  const chosen = await window.showQuickPick(rows, { title, placeHolder: l10n.t('Which days?') });
  return chosen && (chosen.period ?? askForDays(title));
}

async function askForDays(title: string): Promise<Period | undefined> {
  const prompt = l10n.t('One day, or the first and the last, as YYYY-MM-DD');
  const typed = await window.showInputBox({
    title,
    prompt,
    value: `${daysAgo(6)} ${daysAgo(0)}`,
    validateInput: (text) => (periodIn(text) ? undefined : prompt),
  });
  return typed === undefined ? undefined : periodIn(typed);
}

function periodIn(text: string): Period | undefined {
  const days = z
    .array(z.iso.date())
    .max(2)
    .safeParse(
      text
        .trim()
        .split(/[\s,]+/)
        .sort(),
    ).data;
  return days && { from: days[0], to: days.at(-1) };
}

function daysAgo(count: number): string {
  const date = new Date();
  date.setDate(date.getDate() - count);
  // Swedish writes a local day as YYYY-MM-DD.
  return date.toLocaleDateString('sv-SE');
}
