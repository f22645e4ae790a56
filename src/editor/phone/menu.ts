import { window, type QuickPickItem } from 'vscode';

export interface MenuRow extends QuickPickItem {
  /** A separator has none. */
  run?: () => PromiseLike<unknown>;
}

/** Does what the chosen row stands for. */
export async function showMenu(title: string, placeHolder: string, rows: MenuRow[]): Promise<void> {
  await (await window.showQuickPick(rows, { title, placeHolder }))?.run?.();
}
