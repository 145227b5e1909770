#!/usr/bin/env python3
"""Measures programs of this folder on a GPU, and prints a table. Needs nvcc and Nsight Compute.

record.py cores memory counting > h100.tsv
"""

import csv
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIME = "gpu__time_duration.sum"
COUNTERS = {
    "global_load_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "global_load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_store_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "global_store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "shared_load_requests": "smsp__sass_inst_executed_op_shared_ld.sum",
    "shared_load_wavefronts": "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "shared_store_requests": "smsp__sass_inst_executed_op_shared_st.sum",
    "shared_store_wavefronts": "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
}
TRAFFIC = {
    "registers": "launch__registers_per_thread",
    "instructions": "smsp__inst_executed.sum",
    "dram_read_bytes": "dram__bytes_read.sum",
    "dram_write_bytes": "dram__bytes_write.sum",
}
# What is recorded of each program besides its times.
EXTRAS = {"cores": TRAFFIC, "memory": TRAFFIC, "counting": COUNTERS, "held_out": COUNTERS | TRAFFIC}


def build(name: str, folder: Path) -> Path:
    source = Path(__file__).with_name(f"{name}.cu")
    subprocess.run(["nvcc", "-O3", "-arch=sm_90", "--extended-lambda", source, "-o", folder / name], check=True)
    return folder / name


def measure(program: Path, metrics: list[str]) -> list[tuple[str, list[float]]]:
    """Each launch's label and figures. The caches are flushed before each launch."""
    log = program.with_suffix(".csv")
    options = ["--clock-control", "none", "--page", "raw", "--csv", "--print-units", "base", "--log-file", str(log)]
    command = ["ncu", *options, "--metrics", ",".join(metrics), str(program)]
    labels = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    rows = csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"'))
    figures = [[float(row[metric].replace(",", "")) for metric in metrics] for row in rows if row["Kernel Name"]]
    return list(zip(labels, figures, strict=True))


def record(program: Path) -> None:
    extras = EXTRAS[program.name]
    runs = [] if program.name == "counting" else [measure(program, [TIME]) for _ in range(3)]
    for index, (label, figures) in enumerate(measure(program, list(extras.values()))):
        time = f"{statistics.median(run[index][1][0] for run in runs) / 1000:.2f}" if runs else ""
        values = {name: str(int(figure)) for name, figure in zip(extras, figures, strict=True)}
        print(program.name, label, time, *(values.get(name, "") for name in COUNTERS | TRAFFIC), sep="\t", flush=True)


def main() -> None:
    print("program", "launch", "time_us", *COUNTERS, *TRAFFIC, sep="\t")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        for program in pool.map(lambda name: build(name, Path(folder)), sys.argv[1:]):
            record(program)


if __name__ == "__main__":
    main()
