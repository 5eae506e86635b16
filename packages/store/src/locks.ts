/** Keys of Postgres advisory locks. */
export const LOCKS = {
  /** Prisma's own key, so that `prisma migrate` and our runner exclude each other. */
  migrations: 72707369,
  embeddedServer: 72707401,
  /** Held while a study or dataset is added or deleted. */
  catalogue: 72707402,
  reconciler: 72707403,
} as const;
