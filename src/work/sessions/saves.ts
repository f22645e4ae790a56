import fs from 'node:fs';

/** Far more files than a person saves during one turn. */
const mostRemembered = 2000;

/** When the person lately saved which files in an editor. */
export class Saves {
  private readonly saves: { file: string; at: number }[] = [];

  note(file: string, at: number): void {
    this.saves.push({ file: fs.existsSync(file) ? fs.realpathSync(file) : file, at });
    if (this.saves.length > mostRemembered) this.saves.shift();
  }

  between(from: number, to: number): Set<string> {
    return new Set(this.saves.filter(({ at }) => at >= from && at <= to).map(({ file }) => file));
  }
}
