/** Scrolls to `part`. The keyboard follows only if it is on the page: a frame can take it from the editor around it. */
export function bringIntoView(part: HTMLElement, control: HTMLElement | null = part): void {
  if (document.hasFocus()) control?.focus({ preventScroll: true });
  part.scrollIntoView({ block: 'nearest' });
}
