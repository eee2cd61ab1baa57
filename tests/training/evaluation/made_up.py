"""A trial and a bundle's ballots with no pictures behind them, so every score is known."""

from edge.stress.models.bundle import Bundle
from edge.stress.models.manifest import Manifest, Model, Provenance
from edge.stress.models.paper_pictures import MaskedPhoto, MaskedThermal
from edge.stress.models.vote import Ballot
from tests.training.made_up import sample
from training.classes import ordered_classes
from training.dataset import Dataset


def trial(labels="ABCD", each=4, days=10, before=3):
    samples = []
    for treatment in range(len(labels)):
        for plant in (f"{labels[treatment]}{number}" for number in range(each)):
            for day in range(days):
                warmth = 30.0 + day + treatment * (day >= before)
                samples.append(sample(plant, treatment, day, onset=before, canopy_c=warmth))
    return Dataset(ordered_classes(labels, ",".join(labels)), samples, ("trial",), True)


def bundle(dataset, learned_from=()):
    """RGB has three votes and thermal two."""
    models = (
        Model(name="rgb", picture=MaskedPhoto(16, 16), encoder="a.tflite", weight=3),
        Model(name="thermal", picture=MaskedThermal(16, 16, 20, 40), encoder="b.tflite", weight=2),
    )
    origin = Provenance(
        recipe="banana",
        options={},
        seed=0,
        software="",
        recordings=(),
        simulated=True,
        learned_from=tuple(learned_from),
        plant_days=0,
        data_sha256=dataset.sha256,
    )
    manifest = Manifest(
        classes=dataset.classes,
        models=models,
        vote="hard",
        ood_checks={},
        sha256={},
        provenance=origin,
    )
    return Bundle(manifest, {})


def ballots(dataset, **answers):
    """Each answer gives a model's class for a sample, or None for silence."""
    classes = range(len(dataset.classes))
    return {
        seen: Ballot(
            {
                name: tuple(float(index == answer(seen)) for index in classes)
                for name, answer in answers.items()
                if answer(seen) is not None
            }
        )
        for seen in dataset.samples
    }
