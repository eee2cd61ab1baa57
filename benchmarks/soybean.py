"""The default recipe on real photos of wilting soybean, with whole days held out.

python -m benchmarks.soybean WORK [SEED ...]

Each seed holds out other days.
"""

import sys
from pathlib import Path

from benchmarks.default_recipe import SHARED
from training.fit import fit
from training.loading import load_dataset


def main(work: Path, seeds: list[int]) -> None:
    dataset = load_dataset([SHARED / "soybean-wilting"], work, classes="0,1,2,3,4")
    for seed in seeds:
        evaluation = fit(dataset, work / f"seed-{seed}", work, "default", {}, seed)
        print(f"seed {seed}: tested on {', '.join(evaluation.tested_on)}")
        for name in "quadratic kappa", "accuracy", "unknown":
            score = evaluation.tables["scores"].rows[name]["1 day"]
            print(
                f"  {name}: {score.value:.3f} ({score.low:.2f} to {score.high:.2f}), {score.count}"
            )
        print(f"  failed gates: {evaluation.failed_gates}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(seed) for seed in sys.argv[2:]] or [0])
