import { t } from './i18n';
import type { Query } from './use-query';

/** Says why a reading has no value yet, or why its value is old. The header speaks for a computer out of reach. */
export function QueryStatus({ of: { value, failure } }: { of: Pick<Query<unknown>, 'value' | 'failure'> }) {
  if (failure === undefined) return value === undefined ? <p class="muted">{t`Loading…`}</p> : null;
  if (value !== undefined && failure === t`Your computer did not answer.`) return null;
  return (
    <p class="problem" role="alert">
      {failure}
    </p>
  );
}
