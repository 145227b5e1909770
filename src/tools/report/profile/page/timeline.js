// Launches and copies over time, with a track for each stream, and under the GPU's clock two for the host.
const WORK_COLOURS = ["blue", "green", "amber", "violet", "grey", "red", "amber"];
const WORK_LABELS = Object.values(profile.works);
const LAUNCH = 0;
const ROUTINE = 5;
let timelineRange = null;

function trackName([process, device, stream]) {
  const varies = (part) => profile.timeline.tracks.some((track) => track[part] !== 0);
  const prefix = (varies(0) ? `process ${process}, ` : "") + (varies(1) ? `GPU ${device}, ` : "");
  return prefix + (stream === 0 ? "default stream" : `stream ${stream}`);
}

// For each kind of work, its bars in the range. Spans that would fall within a few pixels become one bar.
function barsBetween(from, to, trackNames) {
  const spans = profile.timeline.spans;
  const grain = (to - from) / 400;
  const bars = WORK_LABELS.map(() => []);
  const latest = new Map();
  for (let at = 0; at < spans.length; at += 5) {
    const track = spans[at], work = spans[at + 1], start = spans[at + 2], time = spans[at + 3];
    if (start > to || start + time < from) continue;
    const bar = latest.get(track * 8 + work);
    if (bar !== undefined && start + time - bar.x[0] < grain) {
      bar.x[1] = start + time;
      bar.time += time;
      bar.count += 1;
    } else {
      const fresh = { x: [start, start + time], y: trackNames[track], work, time, subject: spans[at + 4], count: 1 };
      latest.set(track * 8 + work, fresh);
      bars[work].push(fresh);
    }
  }
  for (const bar of bars.flat()) bar.x[1] = Math.max(bar.x[1], bar.x[0] + grain / 2);
  return bars;
}

// One set of bars for the host's calls, and one for its NVTX ranges.
function hostSets(from, to) {
  return [["host", "grey", false], ["NVTX ranges", "violet", true]].map(([label, tint, wantsRanges]) => ({
    label, backgroundColor: colour(tint), borderColor: colour("page"), borderWidth: wantsRanges ? 1 : 0, borderSkipped: false, grouped: false, maxBarThickness: 44,
    data: profile.timeline.host.filter(([, start, time, isRange]) => isRange === wantsRanges && start <= to && start + time >= from)
      .sort((a, b) => a[2] - b[2])
      .map(([name, start, time]) => ({ x: [start, start + Math.max(time, (to - from) / 800)], y: label, name, time })),
  })).filter((set) => set.data.length > 0);
}

function barText({ work, subject, count, time, name: call }) {
  if (call !== undefined) return `${call}: ${timeText(time)}`;
  if (count > 1) return `${grouped(count)} × ${WORK_LABELS[work]}: ${timeText(time)}`;
  if (work === ROUTINE) return `${profile.timeline.routines[subject]}: ${timeText(time)}, by a roofline`;
  const name = work === LAUNCH ? profile.kernels[subject]?.kernel ?? "kernel" : `${WORK_LABELS[work]}, ${bytesText(subject)}`;
  return `${name}: ${timeText(time)}`;
}

function drawTimeline() {
  const [from, to] = timelineRange ?? [0, profile.timeline.end || 1];
  const trackNames = profile.timeline.tracks.map(trackName);
  const datasets = barsBetween(from, to, trackNames).map((data, work) => ({
    data, label: WORK_LABELS[work], backgroundColor: colour(WORK_COLOURS[work]), grouped: false, maxBarThickness: 44,
  }));
  const host = hostSets(from, to);
  const digits = 3 + Math.ceil(Math.log10(to / (to - from)));
  document.getElementById("unzoom").hidden = timelineRange === null;
  drawChart("timeline", {
    type: "bar",
    data: { labels: [...host.map((set) => set.label), ...trackNames], datasets: [...host, ...datasets.filter((set) => set.data.length > 0)] },
    options: {
      indexAxis: "y",
      scales: { y: { ticks: { autoSkip: false } }, x: { min: from, max: to, ticks: { maxTicksLimit: 8, maxRotation: 0, includeBounds: false, callback: (value) => timeText(value, digits) } } },
      plugins: {
        legend: { position: "bottom", labels: { boxWidth: 12 } },
        tooltip: { callbacks: { label: (item) => barText(item.raw) } },
      },
    },
  });
}

function enableZoom() {
  const canvas = document.getElementById("timeline");
  let pressedAt = null;
  canvas.addEventListener("pointerdown", (event) => { pressedAt = event.offsetX; });
  canvas.addEventListener("pointerup", (event) => {
    const chart = Chart.getChart(canvas);
    if (pressedAt !== null && Math.abs(event.offsetX - pressedAt) > 4) {
      const [from, to] = [pressedAt, event.offsetX].map((x) => Math.max(0, chart.scales.x.getValueForPixel(x))).sort((a, b) => a - b);
      timelineRange = [from, Math.max(to, from + 1)];
      drawTimeline();
    } else {
      const [hit] = chart.getElementsAtEventForMode(event, "nearest", { intersect: true }, false);
      const bar = hit && chart.data.datasets[hit.datasetIndex].data[hit.index];
      if (bar?.work === LAUNCH && bar.subject < profile.kernels.length) choose([bar.subject]);
    }
    pressedAt = null;
  });
  document.getElementById("unzoom").addEventListener("click", () => {
    timelineRange = null;
    drawTimeline();
  });
}
