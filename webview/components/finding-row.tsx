import type { FindingRecord } from '../../src/contract/task-record';
import { oneLine, visible } from '../../src/model/text';
import { Button } from './button';
import { Excerpt } from './excerpt';
import { Icon } from './icon';
import { useSurface } from './surface';

interface Props {
  finding: FindingRecord;
  by: string;
  onOpen: ((finding: FindingRecord) => void) | undefined;
  onMark: (change: { ticked: boolean } | { state: 'open' | 'dismissed' }) => void;
}

const tones = { high: 'tone-bad', medium: 'tone-warning', low: '' };

export function FindingRow({ finding, by, onOpen, onMark }: Props) {
  const said = useSurface().words.findings;
  const { path, line, anchor, severity, state, ticked, text } = finding;
  const place = path && `${visible(path)}${line ? `:${line}` : ''}`;

  return (
    <li>
      {state === 'open' ? (
        <label class="finding-mark">
          <input
            type="checkbox"
            class="tick"
            aria-label={said.tick(oneLine(text))}
            checked={ticked}
            onChange={({ currentTarget }) => onMark({ ticked: currentTarget.checked })}
          />
        </label>
      ) : (
        <span class="finding-mark muted">
          <Icon name={state === 'dismissed' ? 'close' : 'check'} />
        </span>
      )}
      <div class="grow">
        <div class="row">
          {severity && <span class={`chip ${tones[severity]}`}>{said.severity[severity]}</span>}
          {place && anchor && onOpen ? (
            <button type="button" class="link mono" onClick={() => onOpen(finding)}>
              {place}
            </button>
          ) : (
            place && <span class="mono">{place}</span>
          )}
          {place && !anchor && <em class="muted">{said.unanchored}</em>}
          <span class="muted">{by}</span>
          {state !== 'open' && <span class="chip">{said.state[state]}</span>}
        </div>
        <Excerpt text={text} format="markdown" />
        {finding.latestRemark && (
          <Excerpt text={`*${said.reviewedAgain}* ${finding.latestRemark}`} format="markdown" />
        )}
      </div>
      <Button look="quiet" onClick={() => onMark({ state: state === 'open' ? 'dismissed' : 'open' })}>
        {state === 'open' ? said.dismiss : said.reopen}
      </Button>
    </li>
  );
}
