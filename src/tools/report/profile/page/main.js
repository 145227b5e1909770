// The table of kernels, and which of them are shown.
let chosenKernels = [];

function choose(indices) {
  chosenKernels = indices;
  document.querySelectorAll("#kernels tbody tr").forEach((row, index) => {
    row.classList.toggle("chosen", indices.includes(index));
    row.querySelector("input").checked = indices.includes(index);
  });
  const kernels = indices.map((index) => profile.kernels[index]);
  const longest = Math.max(...kernels.map((kernel) => kernel.bounds_us[kernel.bound]));
  document.getElementById("panels").replaceChildren(...kernels.map((kernel) => panelOf(kernel, longest)));
  for (const button of document.querySelectorAll(".source [aria-pressed=true]")) {
    const source = button.closest(".source");
    source.scrollTop = button.offsetTop - source.offsetTop - source.clientHeight / 2;
  }
  drawRoofline(indices);
}

function perRequest(kernel, space, unit) {
  const text = (operation) => {
    const requests = kernel[`${space}_${operation}_requests`];
    return requests > 0 ? rounded(kernel[`${space}_${operation}_${unit}`] / requests) : "–";
  };
  return `${text("load")} / ${text("store")}`;
}

function kernelRow(kernel, index) {
  const toggle = (event) => {
    event.stopPropagation();
    choose(event.target.checked ? [...chosenKernels, index].sort((a, b) => a - b) : chosenKernels.filter((other) => other !== index));
  };
  const cells = [
    `${shapeText(kernel.grid)}, ${shapeText(kernel.block)}`,
    grouped(kernel.launches),
    (kernel.mixed ? "≤" : "") + timeText(kernel.predicted_time_us),
    html("span", { class: "bar main", title: timeText(kernel.total_us), style: `width:${(120 * kernel.total_us) / profile.kernels[0].total_us}px` }),
    profile.bounds[kernel.bound],
    `${rounded(kernel.theoretical_occupancy_pct)}%`,
    rounded(kernel.active_lanes),
    perRequest(kernel, "global", "sectors"),
    perRequest(kernel, "shared", "wavefronts"),
    html("span", { class: "bad" }, [...new Set(kernel.advice.map(({ kind }) => kind.replace("-", " ")))].join(", ")),
  ];
  return html("tr", { onclick: () => choose([index]) },
    html("td", {}, html("input", { type: "checkbox", "aria-label": `Compare ${kernel.kernel}`, onclick: toggle })),
    html("td", { class: "code", title: kernel.kernel }, kernel.kernel), cells.map((cell) => html("td", {}, cell)));
}

function showProfile() {
  const launches = profile.kernels.reduce((sum, kernel) => sum + kernel.launches, 0);
  document.getElementById("subtitle").textContent =
    launches > 0 ? `Counted on a CPU. Times are predicted for the ${profile.model.name}, with empty caches.` : "The program launched no kernel.";
  const headings = ["", "kernel", "grid, block", "calls", "each", "in all", "bound by", "occupancy", "active lanes", "sectors: load / store", "wavefronts: load / store", "advice"];
  document.getElementById("kernels").append(html("thead", {}, html("tr", {}, headings.map((text) => html("th", {}, text)))), html("tbody", {}, profile.kernels.map(kernelRow)));
  document.getElementById("program-advice").append(...profile.advice.map((text) => html("div", { class: "advice" }, text)));
  document.getElementById("notes").append(...profile.notes.map((text) => html("p", {}, text)));
  if (profile.timeline.spans.length === 0) return;
  drawTimeline();
  enableZoom();
  choose([...profile.kernels.keys()].slice(0, Math.max(1, Math.min(3, Math.floor(innerWidth / 470)))));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    drawTimeline();
    drawRoofline(chosenKernels);
  });
}

showProfile();
