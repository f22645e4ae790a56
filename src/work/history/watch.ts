import fs from 'node:fs';
import { histories } from '../../agents/history/histories';
import type { OpenProject } from '../projects/open-project';
import type { Work } from '../work';
import { isCurrent, pastOf, type Found } from './found';
import { Intake } from './intake';
import type { Reading } from './next-step';
import { stopWatching, watchedSessions } from './stop-watching';
import { survey } from './survey';

/** An agent that is killed changes no file, so a survey is made this often whatever the signs say. */
const surveyMs = { whileWatching: 20_000, idle: 5 * 60_000 };
/** A transcript written this lately may go on, though no process is known to hold it. */
const restlessMs = 10 * 60_000;

/** Follows one project's outside sessions. While nothing happens, a look is one `stat` of each sign. */
export class Watch {
  /** By file. Each is read on from where it was left. */
  private running = new Map<string, Reading>();
  private restless: string[] = [];
  private signs: () => string[] = () => [];
  private last: { signs: string; at: number } | undefined;

  constructor(
    private readonly work: Work,
    private readonly projectId: string,
    private readonly since: number,
  ) {}

  async look(signal: AbortSignal): Promise<void> {
    const at = this.work.setting.now();
    const signs = [...this.signs(), ...this.restless].map((file) => `${file} ${stampOf(file)}`).join('\n');
    const due = (this.last?.at ?? 0) + (this.running.size > 0 ? surveyMs.whileWatching : surveyMs.idle);
    if (signs !== this.last?.signs || at > due) {
      await this.surveyAll(await this.work.projects.open(this.projectId), signal);
      this.last = { signs, at };
    } else {
      const grown = [...this.running.values()].filter(
        ({ found, past }) => fs.statSync(found.file, { throwIfNoEntry: false })?.size !== past.records.size,
      );
      // Without a checkout, a task that has been deleted is not made again.
      const known = grown.map((reading) => ({ ...reading, checkout: undefined }));
      if (known.length > 0) await this.take(await this.work.projects.open(this.projectId), known, signal);
    }
  }

  private async surveyAll(project: OpenProject, signal: AbortSignal): Promise<void> {
    const start = { environment: await project.environment(), directory: project.entry().root };
    this.signs = () => histories.flatMap((history) => history.signs(history.configDirectory(start)));
    const surveyed = await survey(this.work, project, {
      signal,
      wanted: (found) => isCurrent(found, this.since),
    });
    const watched = new Set(watchedSessions(project).map(({ providerId }) => providerId));

    const readings = surveyed.flatMap(({ found, verdict, checkout }) => {
      const atRest = verdict === 'unchanged' && !found.running && !watched.has(found.providerId);
      if (verdict === 'skip' || atRest) return [];
      const earlier = this.running.get(found.file)?.past;
      const past = earlier && earlier.records.size <= found.size ? earlier : pastOf(found);
      return [{ found, past, checkout, current: true }];
    });
    this.running = new Map(
      readings.filter(({ found }) => found.running).map((each) => [each.found.file, each]),
    );
    this.restless = surveyed
      .filter((each) => (each.verdict === 'skip' ? each.reason === 'empty' : !each.found.running))
      .filter(({ found }) => this.mayGoOn(found))
      .map(({ found }) => found.file);
    await this.take(project, readings, signal);

    const alive = new Set([...this.running.values()].map(({ found }) => found.providerId));
    const gone = watchedSessions(project).filter(({ providerId = '' }) => !alive.has(providerId));
    if (!signal.aborted) for (const session of gone) stopWatching(project, session);
  }

  private async take(project: OpenProject, readings: Reading[], signal: AbortSignal): Promise<void> {
    const intake = new Intake(this.work, project);
    for (const reading of readings) {
      await reading.past.records.read(() => signal.aborted);
      if (signal.aborted) return;
      await intake.add(reading);
    }
    await intake.finish();
  }

  private mayGoOn({ running, modifiedAt }: Found): boolean {
    return running || modifiedAt > this.work.setting.now() - restlessMs;
  }
}

function stampOf(file: string): string {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats ? `${stats.mtimeMs} ${stats.size}` : '';
}
