import { toCsv } from '../report/tables.js';
import type { Field } from './fields.js';

type Writer = (fields: Field[], batches: AsyncIterable<unknown[][]>) => AsyncIterable<Uint8Array>;

const ROWS_PER_GROUP = 5000;
const PARQUET_TYPES = { text: 'STRING', integer: 'INT32', number: 'DOUBLE', boolean: 'BOOLEAN' } as const;

const listsAsText = (value: unknown) =>
  (typeof value === 'object' && value !== null ? JSON.stringify(value) : value) as string | number | boolean | null;

const csv: Writer = async function* (fields, batches) {
  yield Buffer.from(`${toCsv([fields.map((field) => field.name)])}\n`);
  for await (const rows of batches) yield Buffer.from(`${toCsv(rows.map((row) => row.map(listsAsText)))}\n`);
};

const jsonl: Writer = async function* (fields, batches) {
  const keys = fields.map((field) => `${JSON.stringify(field.name)}:`);
  const line = (row: unknown[]) => `{${row.map((value, i) => keys[i] + JSON.stringify(value)).join()}}\n`;
  for await (const rows of batches) yield Buffer.from(rows.map(line).join(''));
};

const parquet: Writer = async function* (fields, batches) {
  const { ByteWriter, ParquetWriter, schemaFromColumnData } = await import('hyparquet-writer');
  const columnData = fields.map(({ name, type }) => ({
    name,
    type: PARQUET_TYPES[type],
    data: [] as unknown[],
    // Both are slow, and gain little: the bounds of text, and compressing numbers that use all their digits.
    statistics: type !== 'text',
    codec: type === 'number' ? ('UNCOMPRESSED' as const) : undefined,
  }));
  const writer = new ByteWriter();
  const file = new ParquetWriter({ writer, schema: schemaFromColumnData({ columnData }), createdBy: 'radioprint' });
  // The writer counts its place in the file apart from its place in the buffer.
  const takeBytes = () => {
    const bytes = writer.getBytes().slice();
    writer.index = 0;
    return bytes;
  };
  const writeGroup = async () => {
    await file.write({ columnData, rowGroupSize: Infinity });
    for (const column of columnData) column.data = [];
    return takeBytes();
  };
  for await (const rows of batches) {
    columnData.forEach(({ type, data }, i) => {
      for (const row of rows) data.push(type === 'STRING' && row[i] !== null ? String(listsAsText(row[i])) : row[i]);
    });
    if (columnData[0].data.length >= ROWS_PER_GROUP) yield await writeGroup();
  }
  yield await writeGroup();
  await file.finish();
  yield takeBytes();
};

export const QUERY_WRITERS = { csv, jsonl, parquet };

export type QueryFormat = keyof typeof QUERY_WRITERS;

export const QUERY_MEDIA_TYPES: Record<QueryFormat, string> = {
  csv: 'text/csv; charset=utf-8',
  jsonl: 'application/jsonl; charset=utf-8',
  parquet: 'application/vnd.apache.parquet',
};
