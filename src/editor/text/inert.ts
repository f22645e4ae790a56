import { oneLine, visible } from '../../model/text';

/**
 * `text` as it must be given to a label or a notification. The editor would draw `$(name)` as an icon and make
 * `[words](command:…)` a link, so a space of no width breaks both. The words read the same, and a second
 * pass changes nothing.
 */
export function inert(text: string): string {
  return visible(text.replace(/([$\]])\u200b\(/g, '$1(')).replace(/([$\]])\(/g, '$1\u200b(');
}

export function inertLine(text: string, length?: number): string {
  return inert(oneLine(text, length));
}
