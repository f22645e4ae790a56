import type { Surface } from '../components/surface';

/** The browser's storage, apart from any other Devam behind the same proxy. Where it is barred or full, memory. */
export class PageStorage {
  private readonly prefix = `devam:${location.pathname}:`;
  private readonly unsaved = new Map<string, string | null>();

  /** Nothing is kept for a device that is not paired, even by a request that ends after it was revoked. */
  readonly drafts: Surface['drafts'] = {
    getItem: (key) => this.read(key),
    setItem: (key, value) => this.write(key, this.token === null ? null : value),
    removeItem: (key) => this.write(key, null),
  };

  get token(): string | null {
    return this.read('token');
  }

  set token(token: string | null) {
    this.write('token', token);
  }

  /** Forgets the token and every draft. */
  clear(): void {
    this.unsaved.clear();
    try {
      for (const key of Object.keys(localStorage))
        if (key.startsWith(this.prefix)) localStorage.removeItem(key);
    } catch {
      // Storage that is barred holds nothing.
    }
  }

  private read(key: string): string | null {
    try {
      return this.unsaved.has(key)
        ? (this.unsaved.get(key) ?? null)
        : localStorage.getItem(this.prefix + key);
    } catch {
      return null;
    }
  }

  private write(key: string, value: string | null): void {
    try {
      if (value === null) localStorage.removeItem(this.prefix + key);
      else localStorage.setItem(this.prefix + key, value);
      this.unsaved.delete(key);
    } catch {
      this.unsaved.set(key, value);
    }
  }
}
