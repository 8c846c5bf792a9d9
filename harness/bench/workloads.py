"""Seeded workloads whose truth is known, and the real ones of the survey."""

import math
import os
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from common import BUILD, FAULTY, POCL, WORKLOAD

FIRST_STAGE = 5000
OWNERS = {"driver": "CLLEAK_FAULTS", "host": "CLLEAK_FAULTS_OF_HOST"}


@dataclass
class Workload:
    name: str
    case: str = WORKLOAD
    driver: str = FAULTY
    variables: dict[str, str] = field(default_factory=dict)
    cause: Optional[str] = None  # None for a clean one
    metric: str = "heap"
    rate: Optional[float] = None  # None where it has no single one

    def plant(self, owner: str, fault: str) -> None:
        self.variables[OWNERS[owner]] = f"{self.variables.get(OWNERS[owner], '')} {fault} at=create;"


def spread(generator: random.Random, low: float, high: float) -> int:
    """As likely in any order of magnitude."""
    return round(math.exp(generator.uniform(math.log(low), math.log(high))))


def usable_size(size: int) -> int:
    return max(24, (size + 23) // 16 * 16 - 8)


def add_settled_shapes(workload: Workload, generator: random.Random) -> None:
    settled = generator.randint(1, FIRST_STAGE)
    shapes = [
        f"cache size={spread(generator, 16, 4000)} period={generator.randint(1, FIRST_STAGE)}",
        f"sawtooth size={spread(generator, 16, 2000)} period={generator.randint(2, FIRST_STAGE // 2)}",
        f"step size={spread(generator, 1000, 16e6)} from={generator.randint(1, FIRST_STAGE)}",
        f"doubling size={spread(generator, 8, 256)} period={spread(generator, 1, 256)} until={settled}",
        f"thread_heap size={spread(generator, 16, 2000)} every={spread(generator, 4, 200)} until={settled}",
        f"mmap size={4096 * spread(generator, 1, 16)} every={spread(generator, 16, 1000)} until={settled}",
    ]
    for shape in shapes:
        if generator.random() < 0.3:
            workload.plant("host" if generator.random() < 0.25 and workload.case == WORKLOAD else "driver", shape)


def add_ring(workload: Workload, generator: random.Random) -> None:
    """It may go on filling for any length of time."""
    room, is_shared = spread(generator, 1, 64) << 20, generator.randint(0, 1)
    workload.plant("driver", f"ring size={spread(generator, 64, 4000)} room={room} shared={is_shared}")


def add_leak(workload: Workload, generator: random.Random, start: int, period: int) -> None:
    """Of at least twice the tolerance."""
    shares = {"heap": 25, "lost": 25, "thread_heap": 12, "doubling": 12, "mmap": 6, "arena": 4, "fd": 4, "buffer": 12}
    (kind,) = generator.choices(list(shares), list(shares.values()))
    workload.cause = "host" if generator.random() < 0.3 else "driver"
    period = max(period, 8) if kind in ("thread_heap", "fd") else period
    size = max(16, min(100_000, period * spread(generator, 2, 2000)))
    workload.rate = usable_size(size) / period
    if kind == "buffer":
        workload.cause, workload.metric, workload.rate = "usage", "objects", 1 / period
        workload.variables.update(CLLEAK_FAULTS_KEEP_EVERY=str(period), CLLEAK_FAULTS_KEEP_FROM=str(start))
        return
    # Pages and fds get no stacks, so only a built-in case can say whose they are.
    if kind in ("mmap", "arena", "fd"):
        workload.case, workload.cause = "buffer/create-release", "driver"
        size = math.ceil(period * spread(generator, 256, 4096) / 4096) * 4096
        workload.metric, workload.rate = ("rss", size / period) if kind != "fd" else ("fds", 1 / period)
    if kind == "doubling":
        workload.rate = None
        size, first_capacity = spread(generator, 2, 256), spread(generator, 1, 1024)
        workload.plant(workload.cause, f"doubling size={size} period={first_capacity} from={start}")
    else:
        kind = f"ring room={16 << 30}" if kind == "arena" else kind
        workload.plant(workload.cause, f"{kind} size={size} every={period} from={start}")


def generate(seed: int, is_late: bool = False) -> Workload:
    """Odd seeds leak. A late one has its start or its period beyond half of the first pass."""
    generator = random.Random(seed)
    workload = Workload(f"seed {seed}", variables={"CLLEAK_FAULTS_LAUNCH": str(int(generator.random() < 0.25))})
    start = generator.choice([1, generator.randint(1, FIRST_STAGE // 2)])
    period = generator.choice([1, spread(generator, 1, FIRST_STAGE // 2)])
    if is_late:
        beyond = generator.randint(FIRST_STAGE // 2, 2 * FIRST_STAGE)
        start, period = generator.choice([(beyond, period), (start, beyond)])
    if seed % 2 or is_late:
        add_leak(workload, generator, start, period)
    add_settled_shapes(workload, generator)
    if generator.random() < 0.2:
        add_ring(workload, generator)
    return workload


def find_driver(runtime: str) -> Optional[str]:
    debian = {"pocl-3.1": POCL, "rusticl-22.3": "libRusticlOpenCL.so.1", "clover-22.3": "libMesaOpenCL.so.1"}
    vendors = Path(os.environ.get("CLLEAK_RUNTIMES", BUILD / "runtimes"), runtime, "etc/OpenCL/vendors")
    return debian.get(runtime) or next((path.read_text().strip() for path in vendors.glob("*.icd")), None)


def real_workloads() -> list[Workload]:
    """Without PoCL's builds, on which the peers would take hours."""
    leaks = {"usage/event-unreleased": ["pocl-3.1"], "image/over-buffer": ["pocl-3.1", "pocl-6.0"],
             "svm/enqueue-free": ["pocl-6.0"], "event/chain": ["rusticl-22.3"], "thread/short-lived": ["intel-2026.2"],
             "program/same-source": ["rusticl-22.3"]}
    clean = {"image/over-buffer": ["pocl-7.1", "rusticl-22.3", "intel-2026.2"], "event/two-queues": ["clover-22.3"],
             "svm/enqueue-free": ["pocl-3.1", "pocl-5.0", "pocl-7.1"], "event/chain": ["pocl-3.1", "intel-2026.2"],
             "thread/short-lived": ["pocl-3.1", "rusticl-22.3"], "launch/read-release": ["pocl-3.1"]}
    workloads = []
    for table in (leaks, clean):
        for case, runtime in ((case, runtime) for case, runtimes in table.items() for runtime in runtimes):
            driver = find_driver(runtime)
            cause = None if table is clean else "usage" if case.startswith("usage/") else "driver"
            if driver:
                workloads.append(Workload(f"{case} on {runtime}", case, driver, {"RUSTICL_ENABLE": "llvmpipe", "LP_CL": "1"},
                                          cause))
            else:
                print(f"{case} is left out on {runtime}, which ci/survey installs")
    return workloads
