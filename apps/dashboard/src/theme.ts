import type { ThemeName } from '@radioprint/charts';
import { useSyncExternalStore } from 'react';

const KEY = 'radioprint-theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const listeners = new Set<() => void>();

const systemTheme = (): ThemeName => (systemIsDark.matches ? 'dark' : 'light');
const current = () => (['light', 'dark'] as const).find((name) => name === localStorage.getItem(KEY)) ?? systemTheme();

function apply(): void {
  document.documentElement.style.colorScheme = current();
  listeners.forEach((listener) => listener());
}
systemIsDark.addEventListener('change', apply);
apply();

/** Choosing the system's own theme goes back to following the system. */
export function chooseTheme(theme: ThemeName): void {
  if (theme === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, theme);
  apply();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const useTheme = () => useSyncExternalStore(subscribe, current);
