-- Adds a run under the next id, and returns that.
INSERT INTO runs
SELECT (SELECT coalesce(max(run_id), 0) + 1 FROM runs), ?, now() AT TIME ZONE 'UTC', ?, ?, ?, ?
RETURNING run_id;
