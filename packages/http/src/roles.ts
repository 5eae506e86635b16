import type { TokenRole } from '@radioprint/store';

/** `read` and `write` are about studies. `authenticate`, `inspect` and `manage` are about a gateway. */
export const PERMISSIONS = ['read', 'write', 'authenticate', 'inspect', 'manage'] as const;
export type Permission = (typeof PERMISSIONS)[number];

export const ROLE_PERMISSIONS: Record<TokenRole, readonly Permission[]> = {
  reviewer: ['read'],
  member: ['read', 'write'],
  client: ['authenticate'],
  operator: ['authenticate', 'inspect', 'manage'],
};

export const rolesWith = (permission: Permission) =>
  Object.keys(ROLE_PERMISSIONS).filter((role) => ROLE_PERMISSIONS[role as TokenRole].includes(permission));
