import type { Reading } from '../components/use-reading';
import { said } from './said';

/** Says why a reading has no value yet, or why its value is old. The header speaks for a computer out of reach. */
export function Pending({ of: { value, failure } }: { of: Reading<unknown> }) {
  if (failure === undefined) return value === undefined ? <p class="muted">{said.loading}</p> : null;
  if (value !== undefined && failure === said.connection.noAnswer) return null;
  return (
    <p class="problem" role="alert">
      {failure}
    </p>
  );
}
