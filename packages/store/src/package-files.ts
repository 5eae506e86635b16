import { fileURLToPath } from 'node:url';

// These paths hold from src/, from dist/ and from the command's bundle.
export const MIGRATIONS = new URL('../prisma/migrations/', import.meta.url);
export const SERVER_GUARD = fileURLToPath(new URL('../dist/server-guard.js', import.meta.url));
