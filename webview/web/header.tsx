import { Button } from '../components/button';
import { moment } from '../components/format';
import { useSurface } from '../components/surface';
import type { Reach } from './connection';
import { linkTo } from './place';
import { said } from './said';

interface Props {
  reach: Exclude<Reach, { kind: 'unpaired' }>;
  /** How many tasks need the person out of sight. */
  needs: number;
  onRetry: () => void;
}

export function Header({ reach, needs, onRetry }: Props) {
  const { words } = useSurface();
  return (
    <header>
      <div class="bar">
        <a class="brand" href={linkTo({ view: 'home' })}>
          {said.home}
          {needs > 0 && (
            <span class="badge">
              <span class="unseen">{said.needs.heading}: </span>
              {needs}
            </span>
          )}
        </a>
        <span class={`grow reach ${reach.kind}`} role="status">
          {said.connection.reach[reach.kind]}
        </span>
        <a class="button" href={linkTo({ view: 'new' })}>
          {said.newTask.heading}
        </a>
      </div>
      {reach.kind === 'unreachable' && (
        <div class="bar outage" role="alert">
          <span class="grow">{reach.refusal ?? said.connection.since(moment(words, reach.since))}</span>
          <Button onClick={onRetry}>{said.connection.retry}</Button>
        </div>
      )}
    </header>
  );
}
