"""Recording a run in the tables runs, run_scores and run_parameters."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from recdb.building.parameters import entry_table
from recdb.evaluation.results import Evaluation
from recdb.models.parameters import Parameters, entries_of
from recdb.store.sql_files import sql


def record_run(
    connection: DuckDBPyConnection, command: str, evaluation: Evaluation, parameters: Parameters | None
) -> None:
    """Call it within a transaction. An ablation is recorded as what the part adds, under "METHOD: gain from PART"."""
    queries = evaluation.queries
    values = [command, evaluation.key.description, evaluation.seed, evaluation.level, sum(queries.values())]
    [(run_id,)] = connection.execute(sql("report/add_run"), values).fetchall()
    summaries = evaluation.scores | {
        f"{method}: gain from {part}": gain
        for method, parts in evaluation.ablations.items()
        for part, gain in parts.items()
    }
    rows = [
        (
            run_id,
            name,
            category,
            metric,
            found.value,
            found.low,
            found.high,
            sum(queries.values()) if category is None else queries[category],
        )
        for name, summary in summaries.items()
        for category, estimates in [(None, summary.mean), *summary.categories.items()]
        for metric, found in estimates.items()
    ]
    connection.register("found_scores", pa.table(list(map(pa.array, zip(*rows, strict=True))), names=list("abcdefgh")))
    connection.execute("INSERT INTO run_scores FROM found_scores")
    if parameters:
        connection.register("used_parameters", entry_table(entries_of(parameters.values)))
        connection.execute("INSERT INTO run_parameters SELECT ?, * FROM used_parameters", [run_id])
    evaluation.run_id = run_id
