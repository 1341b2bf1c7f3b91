import type { MouseEventHandler } from 'react';

/**
 * Returns a click handler that ignores the second click of a double click, which then submits no form either. By the
 * time of that click, the first may have been answered, and another button may be under the pointer.
 */
export function onFirstClick(action?: () => void): MouseEventHandler {
  return (event) => (event.detail > 1 ? event.preventDefault() : action?.());
}
