"""Draws which leaks are detected, by their rate and the cycles of the first pass. Usage: detection.py FILE.svg"""

import math
import sys
from pathlib import Path

from common import environment_for, run_case
from workloads import Workload

RATES = [0.25, 0.5, 1, 2, 4, 24, 256]
FIRST_STAGES = [100, 300, 1000, 5000, 20_000, 100_000]
# Each leak comes in blocks of one size, as seldom as its rate needs.
BLOCK_SIZES = [24, 1032, 32776]
COLOURS = {"leak": "#2f6db5", "inconclusive": "#f0cd72", "pass": "#e3e6ea"}
CELL, LEFT, TOP, GAP = 36, 74, 54, 20


def verdict_of(block_size: int, rate: float, first_stage: int) -> str:
    workload = Workload("planted")
    period = math.ceil(block_size / rate)
    size = max(block_size, round(rate))
    workload.plant("driver", f"heap size={size} every={period} from={period}")
    environment = environment_for(workload.driver, workload.variables)
    return str(run_case(workload.case, environment, "--cycles", first_stage)["verdict"])


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{words}</text>'


def panel(left: int, block_size: int) -> list[str]:
    middle = left + CELL * len(FIRST_STAGES) / 2
    bottom = TOP + CELL * len(RATES)
    parts = [text(middle, TOP - 10, f"in blocks of {block_size:,} B"), text(middle, bottom + 32, "cycles of the first pass")]
    for column, first_stage in enumerate(FIRST_STAGES):
        x = left + CELL * column
        parts.append(text(x + CELL / 2, bottom + 14, f"{first_stage // 1000}k" if first_stage >= 1000 else str(first_stage)))
        for row, rate in enumerate(reversed(RATES)):
            verdict = verdict_of(block_size, rate, first_stage)
            parts.append(f'<rect x="{x}" y="{TOP + CELL * row}" width="{CELL - 2}" height="{CELL - 2}" '
                         f'fill="{COLOURS[verdict]}"><title>{verdict}</title></rect>')
    return parts


def main() -> None:
    panel_width = CELL * len(FIRST_STAGES) + GAP
    parts = [text(LEFT - 8, TOP + CELL * row + 21, f"{rate:g} B", "end") for row, rate in enumerate(reversed(RATES))]
    parts.append(text(LEFT - 8, TOP - 10, "per cycle", "end"))
    for number, (verdict, colour) in enumerate(COLOURS.items()):
        x = LEFT + 120 * number
        parts += [f'<rect x="{x}" y="8" width="14" height="14" fill="{colour}"/>', text(x + 20, 20, verdict, "start")]
    for number, block_size in enumerate(BLOCK_SIZES):
        parts += panel(LEFT + number * panel_width, block_size)
    size = f'width="{LEFT + len(BLOCK_SIZES) * panel_width}" height="{TOP + CELL * len(RATES) + 44}"'
    Path(sys.argv[1]).write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">\n'
                                 f'<rect {size} fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n")


if __name__ == "__main__":
    main()
