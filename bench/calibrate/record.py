#!/usr/bin/env python3
"""Measures programs of this folder, or of ../modern, on a GPU, and prints a table. Needs nvcc and Nsight Compute.

record.py cores memory counting modern/attention > h100.tsv
"""

import csv
import re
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
# What is recorded of a program besides its times, if not TRAFFIC.
EXTRAS = {"counting": COUNTERS, "ordinary": COUNTERS | TRAFFIC}


def compiler_words(name: str) -> list[str]:
    here = Path(__file__).resolve().parent
    source = (here.parent if "/" in name else here) / f"{name}.cu"
    flags = " ".join(re.findall(r"^// link: (.*)", source.read_text(), re.MULTILINE)).split()
    # nvcc would also compile for compute_90, which has no wgmma.
    return [
        "-O3",
        "-gencode=arch=compute_90a,code=[sm_90a,compute_90a]",
        "--extended-lambda",
        str(source),
        *(flag for flag in flags if flag.startswith("-l")),
    ]


def arguments_of(name: str) -> list[str]:
    return ["--once"] if name.startswith("modern/") else []


def build(name: str, folder: Path) -> tuple[str, list[str]]:
    program = str(folder / Path(name).name)
    subprocess.run(["nvcc", *compiler_words(name), "-o", program], check=True)
    return name, [program, *arguments_of(name)]


def measure(program: list[str], metrics: list[str]) -> list[tuple[str, list[float]]]:
    """Each launch's label and figures. The caches are flushed before each launch."""
    log = Path(program[0]).with_suffix(".csv")
    options = ["--clock-control", "none", "--page", "raw", "--csv", "--print-units", "base", "--log-file", str(log)]
    command = ["ncu", *options, "--metrics", ",".join(metrics), *program]
    labels = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    table = csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"'))
    rows = [row for row in table if row["Kernel Name"]]
    figures = [[float(row[metric].replace(",", "")) for metric in metrics] for row in rows]
    kernels = [re.split(r"[<(]", row["Kernel Name"])[0].split()[-1].split("::")[-1] for row in rows]
    return list(zip(labels or kernels, figures, strict=True))


def record(name: str, program: list[str]) -> None:
    extras = EXTRAS.get(name, TRAFFIC)
    runs = [] if name == "counting" else [measure(program, [TIME]) for _ in range(3)]
    for index, (label, figures) in enumerate(measure(program, list(extras.values()))):
        time = f"{statistics.median(run[index][1][0] for run in runs) / 1000:.2f}" if runs else ""
        values = {column: str(int(figure)) for column, figure in zip(extras, figures, strict=True)}
        print(name, label, time, *(values.get(column, "") for column in COUNTERS | TRAFFIC), sep="\t", flush=True)


def main() -> None:
    print("program", "launch", "time_us", *COUNTERS, *TRAFFIC, sep="\t")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        for name, program in pool.map(lambda name: build(name, Path(folder)), sys.argv[1:]):
            record(name, program)


if __name__ == "__main__":
    main()
