import type { JSX } from "preact";

export function Brand(): JSX.Element {
  return (
    <span class="brand">
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <path d="M0 2h20v4H0z" fill="var(--weights)" />
        <path d="M0 8h6v4H0zM7 8h6v4H7zM14 8h6v4h-6zM0 14h6v4H0z" fill="var(--cache)" />
      </svg>
      kvcalc
    </span>
  );
}
