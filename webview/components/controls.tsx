import arrowUp from '@vscode/codicons/src/icons/arrow-up.svg' with { type: 'text' };
import attach from '@vscode/codicons/src/icons/attach.svg' with { type: 'text' };
import check from '@vscode/codicons/src/icons/check.svg' with { type: 'text' };
import chevronDown from '@vscode/codicons/src/icons/chevron-down.svg' with { type: 'text' };
import chevronRight from '@vscode/codicons/src/icons/chevron-right.svg' with { type: 'text' };
import close from '@vscode/codicons/src/icons/close.svg' with { type: 'text' };
import copy from '@vscode/codicons/src/icons/copy.svg' with { type: 'text' };
import diffMultiple from '@vscode/codicons/src/icons/diff-multiple.svg' with { type: 'text' };
import discard from '@vscode/codicons/src/icons/discard.svg' with { type: 'text' };
import ellipsis from '@vscode/codicons/src/icons/ellipsis.svg' with { type: 'text' };
import error from '@vscode/codicons/src/icons/error.svg' with { type: 'text' };
import eye from '@vscode/codicons/src/icons/eye.svg' with { type: 'text' };
import gitBranch from '@vscode/codicons/src/icons/git-branch.svg' with { type: 'text' };
import gitPullRequest from '@vscode/codicons/src/icons/git-pull-request.svg' with { type: 'text' };
import history from '@vscode/codicons/src/icons/history.svg' with { type: 'text' };
import info from '@vscode/codicons/src/icons/info.svg' with { type: 'text' };
import loading from '@vscode/codicons/src/icons/loading.svg' with { type: 'text' };
import pinned from '@vscode/codicons/src/icons/pinned.svg' with { type: 'text' };
import play from '@vscode/codicons/src/icons/play.svg' with { type: 'text' };
import shield from '@vscode/codicons/src/icons/shield.svg' with { type: 'text' };
import terminal from '@vscode/codicons/src/icons/terminal.svg' with { type: 'text' };
import warning from '@vscode/codicons/src/icons/warning.svg' with { type: 'text' };
import type { ComponentChildren, Ref } from 'preact';
import { useId, useState } from 'preact/hooks';
import { useRequest } from './use-request';

export const isTouch = matchMedia('(pointer: coarse)').matches;

interface Props {
  onClick: () => void;
  look?: 'primary' | 'plain' | 'quiet';
  icon?: IconName;
  /** The name of a button that shows only an icon. */
  label?: string;
  disabled?: boolean;
  children?: ComponentChildren;
}

/**
 * Disabled, it keeps the keyboard's focus, which a truly disabled button would drop. It ignores a double click's second
 * half: by then the next approval or message, still unread, may be under the pointer.
 */
export function Button({ onClick, look = 'plain', icon, label, disabled = false, children }: Props) {
  return (
    <button
      type="button"
      class={`button ${look}`}
      aria-label={label}
      title={label}
      aria-disabled={disabled}
      onClick={({ detail }) => {
        if (!disabled && detail < 2) onClick();
      }}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** A button that makes one request, and says beside itself why that failed. */
export function RequestButton({
  onClick,
  disabled,
  ...props
}: Omit<Props, 'onClick'> & { onClick: () => Promise<unknown> }) {
  const { request, busy, problem } = useRequest();
  return (
    <>
      <Button {...props} disabled={busy || disabled} onClick={() => request(onClick)} />
      {problem}
    </>
  );
}

/** Inlined one by one: the whole font would be larger than the page. */
const icons = {
  arrowUp,
  attach,
  check,
  chevronDown,
  chevronRight,
  close,
  copy,
  diffMultiple,
  discard,
  ellipsis,
  error,
  eye,
  gitBranch,
  gitPullRequest,
  history,
  info,
  loading,
  pinned,
  play,
  shield,
  terminal,
  warning,
};

export type IconName = keyof typeof icons;

/** Decoration only: whatever it stands beside or inside must have a name of its own. */
export function Icon({ name, slot }: { name: IconName; slot?: string }) {
  return (
    <span
      class={`icon icon-${name}`}
      slot={slot}
      aria-hidden="true"
      dangerouslySetInnerHTML={{ __html: icons[name] }}
    />
  );
}

/** Scrolls to `part`. The keyboard follows only if it is on the page: a frame can take it from the editor around it. */
export function bringIntoView(part: HTMLElement, control: HTMLElement | null = part): void {
  if (document.hasFocus()) control?.focus({ preventScroll: true });
  part.scrollIntoView({ block: 'nearest' });
}

interface SelectProps {
  label: string;
  options: { id: string; name: string }[];
  chosen: string | undefined;
  locked: boolean;
  onChoose: (id: string) => void;
}

export function Select({ label, options, chosen, locked, onChoose }: SelectProps) {
  return (
    <label class="grow select">
      {label}
      <select
        class="field"
        value={chosen}
        disabled={locked}
        onChange={({ currentTarget }) => onChoose(currentTarget.value)}
      >
        {options.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Its contents exist only while it is open, so they ask the owner for nothing until then. */
export function Disclosure({
  summary,
  class: kind = '',
  children,
}: {
  summary: string;
  class?: string;
  children: ComponentChildren;
}) {
  const [open, setOpen] = useState(false);
  return (
    <details
      class={`disclosure ${kind}`}
      open={open}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}

interface SectionProps {
  heading: string;
  /** Said quietly beside the heading. */
  aside?: string;
  element?: Ref<HTMLElement>;
  children: ComponentChildren;
}

export function Section({ heading, aside, element, children }: SectionProps) {
  const id = useId();
  return (
    <section class="stack" aria-labelledby={id} ref={element} tabIndex={-1}>
      <div class="row">
        <h2 id={id} class="caption">
          {heading}
        </h2>
        {aside && <span class="muted">{aside}</span>}
      </div>
      {children}
    </section>
  );
}

export function Warnings({ of }: { of: string[] }) {
  return of.map((warning) => (
    <p key={warning} class="tone-warning" role="status">
      {warning}
    </p>
  ));
}
