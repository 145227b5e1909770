// Operations a second against operations for each byte of DRAM traffic, under the roofs of the GPU.
function rooflinePoint(kernel, index) {
  const floating = ["fp16", "fp32", "fp64", "tensor"].reduce((sum, type) => sum + (kernel[`${type}_operations`] ?? 0), 0);
  const operations = floating || kernel.integer_operations || 0;
  // A kernel whose stores stay in the L2 cache may move nothing to DRAM.
  const bytes = kernel.dram_bytes || kernel.l2_bytes;
  return { x: operations / bytes, y: operations / kernel.predicted_time_us / 1e3, index, isInteger: floating === 0 };
}

function drawRoofline(chosen) {
  const { dram_gb_per_s: slope, fp32_gflops: fp32, fp64_gflops: fp64 } = profile.model;
  const points = profile.kernels.map(rooflinePoint).filter(({ x, y }) => y > 0 && Number.isFinite(x));
  const left = 10 ** Math.floor(Math.log10(Math.min(0.1, ...points.map(({ x }) => x))));
  const right = 10 ** Math.ceil(Math.log10(Math.max(100, ...points.map(({ x }) => x))));
  const roof = (label, peak, borderDash) => ({
    label, borderDash, showLine: true, pointRadius: 0, pointHitRadius: 0, borderWidth: 1.5, borderColor: colour("grey"),
    data: [{ x: left, y: left * slope }, { x: peak / slope, y: peak }, { x: right, y: peak }],
  });
  const axis = (text, more) => ({
    type: "logarithmic", title: { display: true, text }, ...more, ticks: { maxRotation: 0, callback: (value) => value >= 1 ? grouped(value) : rounded(value) },
    afterBuildTicks: (scale) => {
      scale.ticks = scale.ticks.filter(({ value }) => Math.abs(Math.log10(value) - Math.round(Math.log10(value))) < 1e-6);
    },
  });
  const pointText = ({ x, y, index, isInteger }) =>
    `${profile.kernels[index].kernel}: ${rounded(y)} G${isInteger ? " integer operations" : "FLOP"}/s, ${rounded(x)} a byte`;
  document.getElementById("roofline-note").textContent =
    "Roofs: DRAM, FP32, FP64 (dashed)." + (points.some((point) => point.isInteger) ? " ▲ counts integer operations." : "");
  drawChart("roofline", {
    type: "scatter",
    data: {
      datasets: [
        {
          data: points, pointRadius: 5, pointHoverRadius: 7, clip: false,
          pointStyle: points.map(({ isInteger }) => (isInteger ? "triangle" : "circle")),
          backgroundColor: points.map(({ index }) => colour(chosen.includes(index) ? "blue" : "grey")),
        },
        roof("FP32", fp32, []),
        roof("FP64", fp64, [4, 3]),
      ],
    },
    options: {
      scales: { x: axis("operations a byte", { min: left, max: right }), y: axis("G operations/s", { suggestedMax: 2 * fp32 }) },
      plugins: {
        legend: { display: false },
        tooltip: { filter: (item) => item.datasetIndex === 0, callbacks: { label: (item) => pointText(item.raw) } },
      },
      onClick: (event, [hit]) => hit?.datasetIndex === 0 && setTimeout(choose, 0, [points[hit.index].index]),
    },
  });
}
