"""Draw latency against load for three routing algorithms on a dragonfly, as dragonfly.svg.

It is the experiment of Kim, Dally, Scott and Abts, "Technology-Driven, Highly-Scalable Dragonfly
Topology" (ISCA 2008), on 72 endpoints. It needs pandas and matplotlib.
"""

import flitsmith
from matplotlib.figure import Figure

LOADS = [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
TRAFFIC = {"uniform": "Uniform random", "group-shift": "Each group to the next"}


def main() -> None:
    fabric = flitsmith.Fabric()
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    for axes, (traffic, title) in zip(figure.subplots(1, 2), TRAFFIC.items(), strict=True):
        sweep = fabric.sweep(
            algorithms=["minimal", "valiant", "ugal"],
            traffic=traffic,
            loads=LOADS,
            seeds=1,
            cycles=3000,
        )
        for name, points in sweep.to_pandas().groupby("curve", sort=False):
            axes.plot(points["offered"], points["latency"], marker="o", label=name)
            print(f"{traffic}, {name}: accepts {points['accepted'].max():.2f}")
        axes.set(title=title, xlabel="offered load", ylabel="latency in cycles", ylim=(0, 100))
        axes.legend()
    figure.savefig("dragonfly.svg")


if __name__ == "__main__":
    main()
