import * as z from 'zod';
import { AgentSettings } from '../model/agent';
import { Person } from '../model/project';
import { Id } from '../model/values';
import { newId } from '../platform/ids';
import type { Home } from '../platform/paths';
import { JsonFile } from './json-file';

const CatalogEntry = z.object({
  id: Id,
  name: z.string(),
  root: z.string(),
  repository: z.string().optional(),
  storeDirectory: z.string(),
  trusted: z.boolean(),
  settings: AgentSettings,
});
export type CatalogEntry = z.infer<typeof CatalogEntry>;

const Contents = z.object({
  lastTaskNumber: z.number().int().nonnegative(),
  projects: z.array(CatalogEntry),
});
type Contents = z.infer<typeof Contents>;

/** Where each project and its store are, and the task numbers that all of them share. */
export class Catalog {
  static open(home: Home): Catalog {
    const initial = () => ({ lastTaskNumber: 0, projects: [] });
    return new Catalog(JsonFile.open<Contents>(home.catalog, { version: 1, schema: Contents, initial }));
  }

  private constructor(private readonly file: JsonFile<Contents>) {}

  /** In the order they were first saved. */
  projects(): CatalogEntry[] {
    return this.file.get().projects;
  }

  save(entry: CatalogEntry): void {
    const projects = this.projects();
    const index = projects.findIndex(({ id }) => id === entry.id);
    this.update({ projects: index < 0 ? [...projects, entry] : projects.with(index, entry) });
  }

  forget(id: string): void {
    this.update({ projects: this.projects().filter((entry) => entry.id !== id) });
  }

  /** The counter is saved before the number is returned, so no number is given twice. */
  nextTaskNumber(): number {
    return this.reserveTaskNumbers(1);
  }

  /** Reserves `count` numbers in a row, and returns the first. */
  reserveTaskNumbers(count: number): number {
    const last = this.file.get().lastTaskNumber;
    this.raiseTaskNumber(last + count);
    return last + 1;
  }

  /** Marks every number up to and including `atLeast` as used. */
  raiseTaskNumber(atLeast: number): void {
    if (atLeast > this.file.get().lastTaskNumber) this.update({ lastTaskNumber: atLeast });
  }

  private update(fields: Partial<Contents>): void {
    this.file.set({ ...this.file.get(), ...fields });
  }
}

/** The one Person of this installation. */
export class PersonFile {
  /** The first opening gives the person their id. */
  static open(home: Home): PersonFile {
    const file = JsonFile.open<Person>(home.person, {
      version: 1,
      schema: Person,
      initial: () => Person.parse({ id: newId() }),
    });
    if (!file.saved) file.set(file.get());
    return new PersonFile(file);
  }

  private constructor(private readonly file: JsonFile<Person>) {}

  get(): Person {
    return this.file.get();
  }

  set(person: Person): void {
    this.file.set(person);
  }
}
