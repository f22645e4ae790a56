import { commands, type Disposable, type TreeItem } from 'vscode';

/**
 * VS Code forgets the arguments of a row's command as soon as that row is to be redrawn, so a click before the redraw
 * fails. A command with no arguments cannot be forgotten, so each row gets one of its own.
 */
export class RowCommands {
  private readonly known = new Map<string, { id: string; registration: Disposable }>();

  /** Gives `item` a command that does the same as its own, and has no arguments. */
  bind(item: TreeItem): TreeItem {
    if (!item.command) return item;
    const { command, title, arguments: given = [] } = item.command;
    const key = JSON.stringify([command, given]);
    let row = this.known.get(key);
    if (!row) {
      const id = `_devam.row.${this.known.size}`;
      const registration = commands.registerCommand(id, () =>
        commands.executeCommand(command, ...(given as unknown[])),
      );
      this.known.set(key, (row = { id, registration }));
    }
    item.command = { command: row.id, title };
    return item;
  }

  dispose(): void {
    for (const { registration } of this.known.values()) registration.dispose();
  }
}
