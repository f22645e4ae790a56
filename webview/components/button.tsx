import type { ComponentChildren } from 'preact';
import { Icon, type IconName } from './icon';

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
