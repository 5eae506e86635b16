-- Views for psql, pandas and R, which docs/reviewing.md describes.
--
-- Each reads through a function, which Postgres inlines but does not record as depending on the tables. So a restore,
-- which drops the tables and runs every migration again, leaves these views standing, and those that users built on them.
DO $views$ BEGIN
IF to_regclass('review_runs') IS NOT NULL THEN RETURN; END IF;

CREATE FUNCTION review_studies_rows() RETURNS TABLE (
  study text, revision int, latest boolean, simulated boolean, imported boolean, repeats int, axes text[],
  submitted_at timestamptz, definition jsonb
) LANGUAGE sql STABLE AS $$
  SELECT name, revision, row_number() OVER (PARTITION BY name ORDER BY submitted_at DESC, id DESC) = 1, simulated,
    fingerprint LIKE 'imported:%', repeats, axes, submitted_at, definition::jsonb
  FROM study
$$;
CREATE VIEW review_studies AS SELECT * FROM review_studies_rows();

CREATE FUNCTION review_runs_rows() RETURNS TABLE (
  study text, revision int, cell int, repeat int, run text, status text, reason text, warnings text[],
  simulated boolean, imported boolean, axis_values jsonb, settings jsonb,
  authorized text[], unknown text[], added text[], revoked text[],
  f1 float8, known_recall float8, unknown_recall float8, false_accept_rate float8,
  false_reject_rate float8, closed_set_accuracy float8, auroc float8, oscr float8,
  eer float8, false_accept_at_95 float8, false_reject_at_95 float8, metrics jsonb
) LANGUAGE sql STABLE AS $$
  SELECT study.name, revision, cell_position, repeat, left(run.task_key, 12 + 8 * (fingerprint LIKE 'imported:%')::int),
    status::text, reason, warnings,
    simulated, fingerprint LIKE 'imported:%', axis_values, settings, authorized, unknown, added, revoked, measured.*
  FROM run JOIN study ON study.id = run.study_id
  JOIN cell ON cell.study_id = run.study_id AND position = cell_position
  JOIN task ON task.key = task_key JOIN split ON split.key = split_key
  CROSS JOIN LATERAL (
    SELECT
      min(value) FILTER (WHERE metric.name = 'f1'),
      min(value) FILTER (WHERE metric.name = 'knownRecall'),
      min(value) FILTER (WHERE metric.name = 'unknownRecall'),
      min(value) FILTER (WHERE metric.name = 'falseAcceptRate'),
      min(value) FILTER (WHERE metric.name = 'falseRejectRate'),
      min(value) FILTER (WHERE metric.name = 'closedSetAccuracy'),
      min(value) FILTER (WHERE metric.name = 'auroc'),
      min(value) FILTER (WHERE metric.name = 'oscr'),
      min(value) FILTER (WHERE metric.name = 'eer'),
      min(value) FILTER (WHERE metric.name = 'falseAcceptAt95'),
      min(value) FILTER (WHERE metric.name = 'falseRejectAt95'),
      jsonb_object_agg(metric.name, value)
    FROM metric WHERE metric.task_key = run.task_key) measured
$$;
CREATE VIEW review_runs AS SELECT * FROM review_runs_rows();

CREATE FUNCTION review_metrics_rows() RETURNS TABLE (
  study text, revision int, cell int, repeat int, run text, metric text, value float8, reason text
) LANGUAGE sql STABLE AS $$
  SELECT study.name, revision, cell_position, repeat, left(run.task_key, 12 + 8 * (fingerprint LIKE 'imported:%')::int),
    metric.name, value, reason
  FROM run JOIN study ON study.id = run.study_id JOIN metric USING (task_key)
$$;
CREATE VIEW review_metrics AS SELECT * FROM review_metrics_rows();

CREATE FUNCTION review_cells_rows() RETURNS TABLE (
  study text, revision int, cell int, axis_values jsonb, metric text, planned int, n int, mean float8, std float8
) LANGUAGE sql STABLE AS $$
  SELECT study.name, revision, position, axis_values, summary.name, repeats, n, mean, std
  FROM cell JOIN study ON study.id = cell.study_id CROSS JOIN LATERAL (
    SELECT metric.name, count(value)::int AS n, avg(value ORDER BY repeat) AS mean, stddev_samp(value ORDER BY repeat) AS std
    FROM run JOIN metric USING (task_key) WHERE run.study_id = cell.study_id AND cell_position = position GROUP BY 1) summary
$$;
CREATE VIEW review_cells AS SELECT * FROM review_cells_rows();

CREATE FUNCTION review_epochs_rows() RETURNS TABLE (
  study text, revision int, cell int, repeat int, run text, epoch int, loss float8, accuracy float8, learning_rate float8
) LANGUAGE sql STABLE AS $$
  SELECT study.name, revision, cell_position, repeat, left(run.task_key, 12 + 8 * (fingerprint LIKE 'imported:%')::int),
    epoch, loss, accuracy, learning_rate
  FROM run JOIN study ON study.id = run.study_id JOIN task ON key = run.task_key JOIN epoch ON epoch.task_key = input_key
$$;
CREATE VIEW review_epochs AS SELECT * FROM review_epochs_rows();

CREATE FUNCTION review_provenance_rows() RETURNS TABLE (
  study text, revision int, cell int, repeat int, run text, task text, code_version text, hardware jsonb,
  started_at timestamptz, compute_seconds float8
) LANGUAGE sql STABLE AS $$
  SELECT study.name, revision, cell_position, repeat, left(run.task_key, 12 + 8 * (fingerprint LIKE 'imported:%')::int),
    step.kind, code_version, hardware, started_at, compute_seconds
  FROM run JOIN study ON study.id = run.study_id JOIN task ON key = run.task_key
  CROSS JOIN LATERAL (VALUES ('train', input_key), ('evaluate', key)) step (kind, task_key)
  JOIN attempt ON attempt.task_key = step.task_key AND outcome IN ('succeeded', 'diverged')
$$;
CREATE VIEW review_provenance AS SELECT * FROM review_provenance_rows();

-- A function reads with its caller's rights, so a reader needs the columns behind the views, and gets no others.
CREATE FUNCTION grant_review(reader text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('
    GRANT SELECT ON review_studies, review_runs, review_metrics, review_cells, review_epochs, review_provenance,
      study, cell, run, split, metric, epoch TO %1$I;
    GRANT SELECT (key, input_key, status, reason, warnings) ON task TO %1$I;
    GRANT SELECT (task_key, outcome, code_version, hardware, started_at, compute_seconds) ON attempt TO %1$I', reader);
END $$;
END $views$;

-- After a restore, the readers get the new tables.
SELECT grant_review(rolname) FROM pg_class, aclexplode(relacl) granted JOIN pg_roles ON pg_roles.oid = grantee
WHERE pg_class.oid = 'review_runs'::regclass AND grantee <> relowner AND privilege_type = 'SELECT';
