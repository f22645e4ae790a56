import { provideVSCodeDesignSystem, vsCodeButton, vsCodeProgressRing } from '@vscode/webview-ui-toolkit';
import { Icon, type IconName } from '../components/controls';

// The toolkit is archived upstream, so this is the only module that knows it.
provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeProgressRing());

interface Props {
  label: string;
  icon: IconName;
  appearance?: 'primary' | 'secondary' | 'icon';
  disabled?: boolean;
  onClick: () => void;
}

export function ToolbarButton({ label, icon, appearance = 'secondary', disabled = false, onClick }: Props) {
  return appearance === 'icon' ? (
    <vscode-button
      appearance="icon"
      aria-label={label}
      title={label}
      disabled={disabled}
      onClick={disabled ? undefined : onClick}
    >
      <Icon name={icon} />
    </vscode-button>
  ) : (
    <vscode-button appearance={appearance} disabled={disabled} onClick={disabled ? undefined : onClick}>
      {label}
      <Icon name={icon} slot="start" />
    </vscode-button>
  );
}

export function ProgressRing({ label }: { label: string }) {
  return <vscode-progress-ring aria-label={label} />;
}
