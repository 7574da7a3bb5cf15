-- Outside data is whatever the challenge did not hand out. A main-track build reads none of it.

-- A curated playlist was chosen as a tastemaker's.
ALTER TABLE playlists ADD COLUMN is_outside BOOLEAN DEFAULT false;
ALTER TABLE playlists ADD COLUMN is_curated BOOLEAN DEFAULT false;

-- True while only outside playlists describe it. The challenge's own files then replace the description.
ALTER TABLE tracks ADD COLUMN outside_only BOOLEAN DEFAULT false;
ALTER TABLE artists ADD COLUMN outside_only BOOLEAN DEFAULT false;
ALTER TABLE albums ADD COLUMN outside_only BOOLEAN DEFAULT false;

-- 'creative' if the build read outside data.
ALTER TABLE recdb_build ADD COLUMN track VARCHAR DEFAULT 'main';

-- 'creative' if tuning found the value with outside data, so that only such builds may use it.
ALTER TABLE parameters ADD COLUMN track VARCHAR DEFAULT 'main';

-- One row per track URI, loaded or not, in Spotify's units.
CREATE TABLE audio_features (
    track_uri VARCHAR NOT NULL,
    acousticness FLOAT,
    danceability FLOAT,
    energy FLOAT,
    instrumentalness FLOAT,
    liveness FLOAT,
    loudness FLOAT,
    speechiness FLOAT,
    tempo FLOAT,
    valence FLOAT,
    popularity INTEGER,
    duration_ms INTEGER,
    key INTEGER,
    mode INTEGER,
    time_signature INTEGER,
    -- The last file, or crawl, that gave a value.
    source VARCHAR NOT NULL
);

-- One row per artist, loaded or not, and genre. An artist has a URI, a name or both.
CREATE TABLE artist_genres (
    artist_uri VARCHAR,
    artist_name VARCHAR,
    genre VARCHAR NOT NULL,
    source VARCHAR NOT NULL
);

-- One row per question that Spotify has answered, if only with "unknown", so that no crawl asks it again.
CREATE TABLE recdb_crawled (
    endpoint VARCHAR NOT NULL,
    uri VARCHAR NOT NULL
);
