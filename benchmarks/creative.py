"""What imported features and genres add, on the challenge playlists of a database that has them.

It prints the paper's tables 5 and 6, and each method on the main track, the creative track and a control. Tracks that
have features at all are mostly hits, so the control keeps which tracks have them and shuffles whose they are.
"""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import duckdb
import numpy as np
import typer

from recdb.building.loaded import current_corpus
from recdb.building.options import choose_track
from recdb.building.parameters import standing_parameters
from recdb.challenge import LIST_LENGTH
from recdb.evaluation.known import KnownAnswers
from recdb.evaluation.methods import add_method
from recdb.evaluation.results import Evaluation
from recdb.evaluation.tables import side_by_side
from recdb.ext.sparse import csr, heads
from recdb.machine import Resources
from recdb.models.catalogue import Catalogue
from recdb.models.corpus import Corpus
from recdb.progress import SILENT
from recdb.ranking.ensemble import candidates
from recdb.ranking.ranker import Ranker
from recdb.store.database import open_database

SHUFFLE = """
    UPDATE audio_features SET track_uri = other.track_uri
    FROM (SELECT track_uri, row_number() OVER (ORDER BY track_uri) AS place FROM covered) AS own
    JOIN (SELECT track_uri, row_number() OVER (ORDER BY md5(track_uri)) AS place FROM covered) AS other USING (place)
    WHERE audio_features.track_uri = own.track_uri
"""


def with_random_ties(corpus: Corpus) -> Corpus:
    """The kernel's ties go to the lower number, so the played tracks are numbered at random."""
    old, places = corpus.catalogue, corpus.playlists.places
    order = np.concatenate([np.random.default_rng(0).permutation(old.played), np.arange(old.played, old.size)])
    catalogue = Catalogue.of(old.table.take(order), old.descriptions)
    places = csr(places.data, catalogue.numbers(old.track_ids)[places.indices], places.indptr, old.size)
    return Corpus(catalogue, replace(corpus.playlists, places=places), {}, threads=corpus.threads)


def main(
    db: Annotated[Path, typer.Argument(help="A loaded database with imports; it needs no build.")],
    holdouts: Annotated[Path, typer.Argument(help="The challenge playlists' answers.")],
    method: Annotated[list[str] | None, typer.Option(help="paper and rerank by default; repeatable.")] = None,
) -> None:
    evaluations: dict[str, Evaluation] = {}
    with TemporaryDirectory() as scratch:
        shuffled = Path(shutil.copy(db, scratch))
        with duckdb.connect(shuffled) as connection:
            connection.execute("CREATE TEMP TABLE covered AS FROM audio_features SEMI JOIN tracks USING (track_uri)")
            connection.execute(SHUFFLE)
        for name, file, track in (("main", db, "main"), ("creative", db, "auto"), ("shuffled", shuffled, "auto")):
            with open_database(file) as connection:
                choose_track(connection, track)
                corpus, parameters = current_corpus(connection, Resources.of(), SILENT), standing_parameters(connection)
                known = KnownAnswers(connection, holdouts)
                splits = {"popularity": known.split(corpus), "random": known.split(with_random_ties(corpus))}
            for ranking in method or ["paper", "rerank"]:
                found = evaluations.setdefault(ranking, Evaluation(known.key, "track", None))
                renumber = known.renumbering(corpus)
                add_method(found, ranking, splits["popularity"], parameters, False, SILENT, renumber, name)

            model = "cbf_track_artist" if name == "main" else "layered_cbf"
            for ties, split in splits.items():
                # Popularity does not fill these lists, or it would break the ties after all.
                ranker = Ranker(split.corpus, parameters)
                lists = heads(
                    ranker.run(split.queries, lambda context, _, model=model: candidates(context, model)), LIST_LENGTH
                )
                for level in ("track", "artist"):
                    found = evaluations.setdefault(f"{level} level, ties by {ties}", Evaluation(known.key, level, None))
                    found.add(model + " shuffled" * (name == "shuffled"), known.renumbering(split.corpus)(lists))
    for title, evaluation in evaluations.items():
        print(f"\n{title}\n{side_by_side(evaluation)}")
        for name, difference in evaluation.differences.items():
            gain = difference.mean["ndcg"]
            print(f"NDCG of {name} less {evaluation.first}: {gain.value:+.4f} ({gain.low:+.4f} to {gain.high:+.4f})")


if __name__ == "__main__":
    typer.run(main)
