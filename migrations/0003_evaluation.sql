-- One row per parameter and category that tuning or a file has set. The others have their defaults.
CREATE TABLE parameters (
    part VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    category INTEGER NOT NULL,
    value DOUBLE NOT NULL
);

-- One row per run of evaluate or tune.
CREATE TABLE runs (
    run_id INTEGER PRIMARY KEY,
    command VARCHAR NOT NULL,
    finished_at TIMESTAMP NOT NULL,
    -- Where the answers came from: masked playlists, the ends of whole ones, or a file.
    answers VARCHAR NOT NULL,
    seed BIGINT,
    level VARCHAR NOT NULL,
    queries BIGINT NOT NULL
);

-- One row per run, method, category and metric, with a 95% interval. A NULL category is the mean of them all.
CREATE TABLE run_scores (
    run_id INTEGER NOT NULL,
    method VARCHAR NOT NULL,
    category INTEGER,
    metric VARCHAR NOT NULL,
    value DOUBLE NOT NULL,
    low DOUBLE NOT NULL,
    high DOUBLE NOT NULL,
    queries BIGINT NOT NULL
);

-- One row per run, parameter and category: what an evaluation used, or what a search found.
CREATE TABLE run_parameters (
    run_id INTEGER NOT NULL,
    part VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    category INTEGER NOT NULL,
    value DOUBLE NOT NULL
);
