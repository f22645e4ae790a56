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
import info from '@vscode/codicons/src/icons/info.svg' with { type: 'text' };
import loading from '@vscode/codicons/src/icons/loading.svg' with { type: 'text' };
import pinned from '@vscode/codicons/src/icons/pinned.svg' with { type: 'text' };
import play from '@vscode/codicons/src/icons/play.svg' with { type: 'text' };
import shield from '@vscode/codicons/src/icons/shield.svg' with { type: 'text' };
import terminal from '@vscode/codicons/src/icons/terminal.svg' with { type: 'text' };
import warning from '@vscode/codicons/src/icons/warning.svg' with { type: 'text' };
import type { ComponentChildren } from 'preact';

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

/** Inlined one by one: the whole font would be larger than the page. */
const icons = {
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
