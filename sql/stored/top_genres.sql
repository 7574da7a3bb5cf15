-- One row per imported genre that leads to one of the 13 top genres, with the words of its name that did.
CREATE OR REPLACE VIEW top_genres AS
WITH RECURSIVE
-- The top genres, each with the nodes of the graph, and the plain words, that stand for it.
tops AS (
    SELECT top_genre, unnest(string_split(nodes, ' ')) AS node
    FROM (VALUES
        ('blues', 'blues'),
        ('classical', 'classical opera orchestra baroque choral choir piano violin cello'),
        ('country', 'country bluegrass redneck cowboy'),
        ('electronic', 'electronic electronicdance electronica edm electro house techno trance dubstep brostep bass '
            || 'bigroom rave dance chillwave chillhop chillstep synthwave filthstep moombahton catstep step'),
        ('folk', 'folk singersongwriter americana acoustic stompandholler celtic'),
        ('hip hop', 'hiphop rap trap drill grime hop'),
        ('jazz', 'jazz bebop swing bigband'),
        ('latin', 'latin latino caribbeanandlatinamerican reggaeton mexican mexicana sertanejo banda grupera tropical'),
        ('metal', 'metal heavymetal metalcore deathcore djent'),
        ('pop', 'pop poptimism boyband girlgroup idol ccm worship adultstandards'),
        ('reggae', 'reggae dancehall ska dub'),
        ('rock', 'rock rockandroll punk indie emo grunge screamo alternative'),
        ('soul/r&b', 'soul rb rhythmandblues contemporaryrb funk motown gospel disco')
    ) AS _(top_genre, nodes)
),
-- A node that is already in the path is not entered again, and a top genre ends the walk.
walks AS (
    SELECT node, top_genre, 0 AS distance, [node] AS path FROM tops
    UNION ALL
    -- A parent in the tree says more than one of several origins.
    SELECT edge.genre, top_genre, distance + if(edge.relation = 'parent', 1, 3), list_append(path, edge.genre)
    FROM walks
    JOIN genre_graph AS edge ON edge.broader = walks.node
    WHERE distance < 7 AND NOT list_contains(path, edge.genre) AND edge.genre NOT IN (SELECT node FROM tops)
),
nearest AS (
    SELECT node, arg_min(top_genre, (distance, -ways, top_genre)) AS top_genre, min(distance) AS distance
    FROM (SELECT node, top_genre, distance, count(*) AS ways FROM walks GROUP BY ALL)
    GROUP BY node
),
-- The name rule: a name that ends in a top genre is of it, as "pop rap" is hip hop whatever its origins. Of one that
-- is not in the graph, the last run of words that is there counts, and the longest.
runs AS (
    SELECT genre, words[start:stop] AS run, start, stop
    FROM (
        SELECT DISTINCT genre, regexp_extract_all(regexp_replace(genre, '\(.*\)| music$', '', 'g'), '[^ -]+') AS words
        FROM artist_genres
    ), range(1, 7) AS _(start), range(1, 7) AS __(stop)
    WHERE start <= stop AND stop <= len(words)
)
SELECT
    genre,
    arg_max(top_genre, (stop, distance = 0, -start)) AS top_genre,
    arg_max(array_to_string(run, ' '), (stop, distance = 0, -start)) AS linked_by
FROM runs
JOIN nearest ON node = recdb_plain(array_to_string(run, ''))
GROUP BY genre;
