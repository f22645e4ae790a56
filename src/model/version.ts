/** Compares versions such as `2.1.145`. A numeric `localeCompare` would load 3 MB of collation tables into every keeper. */
export function isAtLeast(version: string, minimum: string): boolean {
  const parts = version.split('.').map(Number);
  const difference = minimum
    .split('.')
    .map((least, at) => (parts[at] ?? 0) - Number(least))
    .find(Boolean);
  return (difference ?? 0) >= 0;
}
