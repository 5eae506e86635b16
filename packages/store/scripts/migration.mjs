// Compares schema.prisma with what the migrations build. With a NAME it writes the difference as the next migration;
// without one it prints the difference and fails. It uses Prisma's WebAssembly schema engine, which needs no download.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PrismaPg } from '@prisma/adapter-pg';
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } from '@prisma/driver-adapter-utils';
import * as glue from '@prisma/schema-engine-wasm/schema_engine_bg';
import { openDatabase } from '../dist/index.js';

const CATALOG_CHAR = 18;
const TEXT = 25;

async function loadSchemaEngine() {
  globalThis.PRISMA_WASM_PANIC_REGISTRY = { set_message: console.error };
  const bytes = readFileSync(new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm')));
  const { exports } = (await WebAssembly.instantiate(bytes, { './schema_engine_bg.js': glue })).instance;
  glue.__wbg_set_wasm(exports);
  exports.__wbindgen_start?.();
  return glue.SchemaEngine;
}

/** Prisma's adapter cannot decode the catalogue's "char" type, so it is shown text and the engine is told the truth. */
function catalogueAdapter(pool) {
  const charColumns = new Set();
  const query = pool.query.bind(pool);
  pool.query = async (...args) => {
    const result = await query(...args);
    for (const field of result.fields?.filter((field) => field.dataTypeID === CATALOG_CHAR) ?? []) {
      field.dataTypeID = TEXT;
      charColumns.add(field.name);
    }
    return result;
  };
  return new (class extends PrismaPg {
    async connect() {
      const adapter = await super.connect();
      const queryRaw = adapter.queryRaw.bind(adapter);
      adapter.queryRaw = async (sql) => {
        charColumns.clear();
        const result = await queryRaw(sql);
        const typeOf = (type, i) => (charColumns.has(result.columnNames[i]) ? ColumnTypeEnum.Character : type);
        return { ...result, columnTypes: result.columnTypes.map(typeOf) };
      };
      return adapter;
    }
  })(pool);
}

async function missingSql(pool) {
  const content = readFileSync(new URL('../prisma/schema.prisma', import.meta.url), 'utf8');
  const files = [{ path: 'schema.prisma', content }];
  const adapter = bindMigrationAwareSqlAdapterFactory(catalogueAdapter(pool));
  const engine = await (await loadSchemaEngine()).new({ datamodels: [['schema.prisma', content]] }, () => {}, adapter);
  const { exitCode, stdout } = await engine.diff({
    from: { tag: 'schemaDatasource', files, configDir: '.' },
    to: { tag: 'schemaDatamodel', files },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return exitCode === 0 ? '' : stdout;
}

const home = mkdtempSync(join(tmpdir(), 'radioprint-migration-'));
const db = await openDatabase({ home });
try {
  const sql = await missingSql(db.pool);
  const name = process.argv[2];
  if (!sql) {
    console.log('The migrations match the schema.');
  } else if (name) {
    const stamp = new Date().toISOString().replace(/\D/g, '').slice(0, 14);
    const folder = new URL(`../prisma/migrations/${stamp}_${name}/`, import.meta.url);
    mkdirSync(folder);
    writeFileSync(new URL('migration.sql', folder), sql);
  } else {
    console.log(sql);
    process.exitCode = 1;
  }
} finally {
  await db.close();
  rmSync(home, { recursive: true });
}
