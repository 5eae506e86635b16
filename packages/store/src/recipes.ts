// A task's spec is mostly its `recipe`, which is the same for every repeat and detector. That member is stored apart.
import type pg from 'pg';
import { copyRows } from './bulk.js';
import { sql, type Statements } from './sql.js';

export interface Spec {
  recipe?: object;
}

/** The whole spec of the enclosing query's task. */
export const WHOLE_SPEC = sql`
  spec::jsonb || coalesce((SELECT jsonb_build_object('recipe', settings) FROM recipe WHERE id = recipe_id), '{}')`;

export const withoutRecipe = (spec: Spec) => JSON.stringify({ ...spec, recipe: undefined });

/** Stores each recipe object once, and gives their ids. The caller holds the catalogue's lock. */
export async function insertRecipes(client: pg.ClientBase, specs: Spec[]): Promise<Map<object | undefined, number>> {
  const { rows } = await client.query<{ first: number }>('SELECT coalesce(max(id), 0) + 1 AS first FROM recipe');
  const ids = new Map<object, number>();
  for (const { recipe } of specs) if (recipe && !ids.has(recipe)) ids.set(recipe, rows[0].first + ids.size);
  await copyRows(client, 'recipe', [...ids], { id: ([, id]) => id, settings: ([recipe]) => JSON.stringify(recipe) });
  return ids;
}

export async function deleteUnusedRecipes(tx: Statements): Promise<void> {
  await tx.$executeRaw`DELETE FROM recipe WHERE id IN (SELECT id FROM recipe EXCEPT SELECT recipe_id FROM task)`;
}
