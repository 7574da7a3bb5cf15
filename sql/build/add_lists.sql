-- A folder named like "year=2017" must not become a column.
INSERT INTO recdb_lists FROM read_parquet($files, hive_partitioning = false);
