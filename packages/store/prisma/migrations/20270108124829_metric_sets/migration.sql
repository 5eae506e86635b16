CREATE TABLE "metric_set" (
    "task_key" TEXT NOT NULL,
    "names" TEXT NOT NULL,
    "packed" BYTEA NOT NULL,
    "warned" BOOLEAN NOT NULL,

    CONSTRAINT "metric_set_pkey" PRIMARY KEY ("task_key")
);

-- A restore runs every migration again, and leaves functions standing. It fills "metric" while "task" is still empty,
-- so that nothing is packed here and the backup's own sets go in.
CREATE OR REPLACE FUNCTION pack_metrics(keys text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM metric_set WHERE task_key = ANY(keys);
  INSERT INTO metric_set (task_key, names, packed, warned)
  SELECT key, names, packed, coalesce(cardinality(warnings) > 0, false) FROM task, LATERAL (
    SELECT string_agg(name, ',') AS names, string_agg(float8send(coalesce(value, 'NaN')), '') AS packed
    FROM (SELECT name, value FROM metric WHERE task_key = key ORDER BY name) sorted) one
  WHERE key = ANY(keys) AND names IS NOT NULL;
END $$;

CREATE OR REPLACE FUNCTION pack_changed_metrics() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF EXISTS (SELECT FROM changed) THEN
    PERFORM pack_metrics(ARRAY(SELECT DISTINCT task_key FROM changed));
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER pack_inserted AFTER INSERT ON "metric" REFERENCING NEW TABLE AS changed
  FOR EACH STATEMENT EXECUTE FUNCTION pack_changed_metrics();
CREATE TRIGGER pack_updated AFTER UPDATE ON "metric" REFERENCING NEW TABLE AS changed
  FOR EACH STATEMENT EXECUTE FUNCTION pack_changed_metrics();

SELECT pack_metrics(ARRAY(SELECT DISTINCT task_key FROM "metric"));

ALTER TABLE "metric_set" ADD CONSTRAINT "metric_set_task_key_fkey" FOREIGN KEY ("task_key") REFERENCES "task"("key") ON DELETE CASCADE ON UPDATE CASCADE;
