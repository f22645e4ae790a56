import type { Query } from '../components/use-query';
import { said } from './said';

/** Says why a reading has no value yet, or why its value is old. The header speaks for a computer out of reach. */
export function QueryStatus({ of: { value, failure } }: { of: Query<unknown> }) {
  if (failure === undefined) return value === undefined ? <p class="muted">{said.loading}</p> : null;
  if (value !== undefined && failure === said.connection.noAnswer) return null;
  return (
    <p class="problem" role="alert">
      {failure}
    </p>
  );
}
