import type { ComponentChildren, Ref } from 'preact';
import { useId } from 'preact/hooks';

interface Props {
  heading: string;
  /** Said quietly beside the heading. */
  aside?: string;
  element?: Ref<HTMLElement>;
  children: ComponentChildren;
}

export function Section({ heading, aside, element, children }: Props) {
  const id = useId();
  return (
    <section class="stack" aria-labelledby={id} ref={element} tabIndex={-1}>
      <div class="row">
        <h2 id={id}>{heading}</h2>
        {aside && <span class="muted">{aside}</span>}
      </div>
      {children}
    </section>
  );
}
