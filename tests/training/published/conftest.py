import pytest

from edge.simulator.recording import write_recording
from training.loading import load_dataset
from training.recipe import Job
from training.split import split_samples


@pytest.fixture(scope="package")
def recording(tmp_path_factory):
    """A for normal water and D for much less, from the second of four days."""
    folder = tmp_path_factory.mktemp("trial")
    write_recording(folder, plants=16, days=4, seed=5, onset=1)
    for path in folder.glob("*/[BC]*"):
        path.unlink()
    rows = (folder / "labels.csv").read_text().splitlines(keepends=True)
    (folder / "labels.csv").write_text("".join(row for row in rows if row[0] not in "BC"))
    return folder


@pytest.fixture(scope="package")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="package")
def dataset(recording, cache):
    return load_dataset([recording], cache)


@pytest.fixture(scope="package")
def split(dataset):
    return split_samples(dataset.samples, seed=0)


@pytest.fixture
def job(dataset, split, tmp_path):
    def make(recipe, **options):
        typed = {key: str(value) for key, value in options.items()}
        return Job(recipe, dataset, split.train, split.validation, 0, tmp_path / "work", typed)

    return make
