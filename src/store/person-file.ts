import { Person } from '../model/person';
import type { Home } from '../platform/home';
import { newId } from '../platform/ids';
import { JsonFile } from './json-file';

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
