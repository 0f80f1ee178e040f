"""From results to Markdown tables and a chart."""

import re
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure

from running import Figures

#: Ours and theirs, by scene.
Pairs = dict[str, tuple[float, float]]
PEERS = {"cycles-cuda": "Cycles, CUDA", "cycles-optix": "Cycles, OptiX", "mitsuba": "Mitsuba 3"}


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def ratio(pairs: Pairs) -> float:
    return geometric_mean(ours / theirs for ours, theirs in pairs.values())


def pair_table(first: str, columns: dict[str, Pairs]) -> str:
    names = next(iter(columns.values()))
    rows = [[name, *("{:,.0f} ({:,.0f})".format(*pairs[name]) for pairs in columns.values())] for name in names]
    return table([first, *columns], [*rows, ["Ratio, geometric mean", *(f"{ratio(p):.2f}" for p in columns.values())]])


def ray_pairs(rays: Figures, kind: str, query: str) -> Pairs:
    key = f"{query}_mrays_s"
    return {name: (one["fast"][kind][key], one["driver"][kind][key]) for name, one in rays.items()}


def comparisons(results: Figures) -> dict[str, dict[str, Pairs]]:
    """Columns of rates, by table."""
    found = {}
    if rays := results.get("rays"):
        found["rays"] = {
            "Camera, closest": ray_pairs(rays, "camera", "closest"),
            "Bounce 2, closest": ray_pairs(rays, "bounce2", "closest"),
            "Shadow, any": ray_pairs(rays, "shadow", "any"),
        }
    if clouds := results.get("volumes"):
        found["volumes"] = {
            f"`{mode}`": {name: (one[mode]["ours"], one[mode]["theirs"]) for name, one in clouds.items()}
            for mode in ("path", "opacity")
        }
    return found


def efficiencies(results: Figures) -> dict[str, Pairs]:
    """By peer: the reciprocal of error times seconds."""

    def efficiency(score: Figures) -> float:
        return float(1 / (score["error"] * score["seconds"]))

    return {
        peer: {name: (efficiency(one["ours"]), efficiency(one["theirs"])) for name, one in results[part].items()}
        for part, peer in PEERS.items()
        if part in results
    }


def equal_error_tables(results: Figures) -> dict[str, str]:
    """Each peer's time to sundog's error, as a multiple of sundog's; and the measurements behind that."""
    columns = efficiencies(results)
    if not columns:
        return {}
    names = dict.fromkeys(name for pairs in columns.values() for name in pairs)
    ratios = [
        [name, *(f"{pairs[name][0] / pairs[name][1]:.1f}" if name in pairs else "" for pairs in columns.values())]
        for name in names
    ]
    ratios.append(["Geometric mean", *(f"{ratio(pairs):.1f}" for pairs in columns.values())])
    scores: Figures = {}
    for name in names:
        for part, peer in PEERS.items():
            if one := results.get(part, {}).get(name):
                scores |= {f"{name}: sundog": one["ours"], f"{name}: {peer}": one["theirs"]}
    measures = {"Seconds": ("seconds", 1.0, ".3f"), "Error": ("error", 1.0, ".3g"), "Mean": ("mean", 1.0, ".3f")}
    return {"equal-error": table(["Scene", *columns], ratios), "errors": stats_table("Render", scores, measures)}


def guiding_row(name: str, samples: str, scores: Figures) -> list[str]:
    off, auto = scores["off"], scores["auto"]
    gain = off["error"] * off["seconds"] / (auto["error"] * auto["seconds"])
    seconds, errors = f"{auto['seconds']:.3f} ({off['seconds']:.3f})", f"{auto['error']:.3g} ({off['error']:.3g})"
    return [name, f"{int(samples):,}", seconds, errors, f"{gain:.2f}"]


def shadow_row(name: str, one: Figures) -> list[str]:
    shadow = one["fast"]["shadow"]
    return [name, f"{shadow['rays']:,}", f"{shadow['blocked'] / shadow['rays']:.1%}", f"{one['shadow_agreement']:.3%}"]


def tree_row(name: str, one: Figures) -> list[str]:
    fast, best = one["fast"], one["best"]
    return [
        name,
        f"{fast['primitives']:,}",
        f"{fast['build_ms']:.1f} ({one['driver']['bounce2']['build_ms']:.1f})",
        f"{fast['refit_ms']:.2f}" if "refit_ms" in fast else "",
        f"{best['build_ms']:.0f}",
        f"{fast['bounce2']['closest_mrays_s'] / best['bounce2']['closest_mrays_s']:.0%}",
        ", ".join(f"{tree['tree_bytes'] / tree['primitives']:.1f}" for tree in (fast, best)),
        f"{one['agreement']:.3%}",
    ]


def stats_table(first: str, runs: Figures, columns: dict[str, tuple[str, float, str]]) -> str:
    """Each column is a key of --stats, its unit and its format."""
    rows = [
        [name, *(format(one[key] / unit, form) for key, unit, form in columns.values())] for name, one in runs.items()
    ]
    return table([first, *columns], rows)


def tables(results: Figures) -> dict[str, str]:
    found = equal_error_tables(results)
    found |= {name: pair_table("Scene", columns) for name, columns in comparisons(results).items()}
    if gains := results.get("guiding"):
        rows = (guiding_row(name, *entry) for name, counts in gains.items() for entry in counts.items())
        found["guiding"] = table(["Scene", "Samples", "Seconds", "Error", "Gain"], rows)
    if "rays" in results:
        header = ["Scene", "Triangles", "`fast`, ms", "Refit, ms", "`best`, ms", "Tracing, `fast` of `best`"]
        header += ["Bytes a triangle", "Hits agree"]
        found["trees"] = table(header, (tree_row(*entry) for entry in results["rays"].items()))
        header = ["Scene", "Shadow rays", "Blocked", "Answers agree"]
        found["shadows"] = table(header, (shadow_row(*entry) for entry in results["rays"].items()))
    errors: Figures = {}
    for name, one in results.get("volumes", {}).items():
        errors |= {f"{name}, `{mode}`": one[mode]["errors"] for mode in ("path", "opacity")}
    if errors:
        found["agreement"] = stats_table(
            "Images", errors, {"Mean, %": ("mean", 1, ".2f"), "Worst block, %": ("block", 1, ".2f")}
        )

    load, build, render = ("load_s", 1.0, ".2f"), ("build_s", 1.0, ".2f"), ("render_s", 1.0, ".3f")
    scene_bytes, samples = ("scene_bytes", 1e6, ",.0f"), ("msamples_s", 1.0, ",.0f")
    layouts = {
        "renders": (
            "Scene",
            {"Render, s": render, "Million samples a second": samples, "GPU memory, MB": ("device_bytes", 1e6, ",.0f")},
        ),
        "launch": ("Job", {"Launch to PNG, s": ("wall_s", 1.0, ".2f"), "Load": load, "Build": build, "Render": render}),
        "scale": (
            "Triangles",
            {
                "Load, s": load,
                "Build, s": build,
                "Render, s": render,
                "GPU, MB": scene_bytes,
                "Host, MB": ("peak_resident_bytes", 1e6, ",.0f"),
            },
        ),
        "grids": ("Voxels", {"Load, s": load, "GPU, MB": scene_bytes, "Lit `march`, ms": ("render_s", 1e-3, ".1f")}),
    }
    return found | {
        name: stats_table(first, results[name], columns)
        for name, (first, columns) in layouts.items()
        if name in results
    }


def replace_tables(page: Path, found: dict[str, str]) -> list[str]:
    """A table follows the comment that names it. Returns the comments that the page lacks."""
    text = page.read_text()
    markers = {f"<!-- table: {name} -->": new for name, new in found.items()}
    for marker, new in markers.items():
        text = re.sub(re.escape(marker) + r"\n(\|.*\n)*", f"{marker}\n{new}\n".replace("\\", "\\\\"), text)
    page.write_text(text)
    return [marker for marker in markers if f"{marker}\n" not in text]


def draw_chart(results: Figures, path: Path) -> None:
    labels = {
        "Camera, closest": "Camera rays\nagainst NVIDIA's driver",
        "Bounce 2, closest": "Bounce-2 rays, closest hit\nagainst NVIDIA's driver",
        "Shadow, any": "Shadow rays, any hit\nagainst NVIDIA's driver",
        "`path`": "Volume path tracing\nagainst our NanoVDB baseline",
        "`opacity`": "Volume raymarching\nagainst our NanoVDB baseline",
    }
    bars = {f"Time to equal error\nagainst {peer}": pairs for peer, pairs in efficiencies(results).items()}
    bars |= {labels[name]: pairs for columns in comparisons(results).values() for name, pairs in columns.items()}
    if not bars:
        return
    figure = Figure(figsize=(8, 1.1 + 0.5 * len(bars)), layout="constrained")
    axes = figure.subplots()
    for row, pairs in enumerate(bars.values()):
        each = [ours / theirs for ours, theirs in pairs.values()]
        axes.barh(row, ratio(pairs), height=0.6, color="#f0a232")
        axes.plot(each, [row] * len(each), "o", color="#333333", markersize=3.5)
        axes.annotate(
            f"{ratio(pairs):.1f}×", (max(each), row), (8, 0), textcoords="offset points", va="center", weight="bold"
        )
    axes.axvline(1, color="#333333", linewidth=1, linestyle=":")
    axes.set_yticks(range(len(bars)), list(bars), fontsize=9)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("Times the peer's speed. Bars are geometric means, and dots are scenes.")
    axes.set_title("sundog on an " + re.sub(r".*\((.*)\)", r"\1", results["device"]), loc="left")
    figure.savefig(path, dpi=110)
