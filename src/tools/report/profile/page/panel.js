// One kernel: what bounds it, the advice, the source with its heat, and the drawing of the access that is picked.
const sourceFiles = new Map(profile.sources.map(([file, lines]) => [file, new Map(lines)]));
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

function boundsOf(kernel, longest) {
  const bounds = Object.entries(kernel.bounds_us).sort((a, b) => b[1] - a[1]).slice(0, 4);
  return html("div", { class: "bounds" }, bounds.map(([key, time]) => [
    html("span", {}, profile.bounds[key]),
    html("span", {}, html("span", { class: key === kernel.bound ? "bar main" : "bar", style: `width:${(100 * time) / longest}%` })),
    html("span", {}, timeText(time)),
  ]));
}

function adviceOf(kernel) {
  if (kernel.advice.length === 0) return html("div", { class: "advice none" }, kernel.faulted ? "The kernel ended with a fault." : "Nothing to blame.");
  return kernel.advice.map(({ message, detail, fix, gain }) =>
    html("div", { class: "advice" }, html("b", {}, sentence(message)), html("p", {}, sentence(detail)),
      html("p", {}, `Fix: ${fix}.`), html("p", {}, `Gain: ${gain}.`)));
}

// The things on a line that can be drawn. The one of highest rank is shown first.
function chipsOf(kernel, line) {
  const blames = (isKind) => kernel.advice.some((advice) => advice.line === line.line && advice.file === line.file && isKind(advice.kind));
  const accesses = line.accesses.map((access) => ({
    text: `${profile.accesses[access.kind]}: ${rounded(access.cost / access.requests)} ${access.cost === access.requests ? unitOf(access) : unitsOf(access)}`,
    isBad: access.cost >= 1.5 * access.ideal,
    rank: (blames((kind) => kind !== "divergence") ? 100 : 0) + access.cost / access.ideal + line.time_share,
    draw: () => accessPicture(line, access),
  }));
  const branches = line.splits.map((branch) => ({
    text: `branch: ${rounded((100 * branch.divergent) / branch.executions)}% diverge`,
    isBad: blames((kind) => kind === "divergence"),
    rank: blames((kind) => kind === "divergence") ? 110 : 0,
    draw: () => branchPicture(line, branch),
  }));
  return [...accesses, ...branches];
}

function lineRow(number, text, line, buttons, ptx = []) {
  const share = line?.time_share ?? 0;
  const tip = line ? `${counted(line.warp_instructions ?? 0, "warp instruction")}, ${rounded(line.active_lanes)} active lanes` : "";
  return html("div", { class: "line" },
    html("span", { class: "heat", title: tip, style: `background:rgb(var(--heat) / ${0.7 * Math.sqrt(share)})` }, share >= 0.005 ? `${Math.round(100 * share)}%` : ""),
    html("span", { class: "number" }, number || ""),
    html("span", { class: "text" }, text),
    buttons.length > 0 && html("span", { class: "chips" }, buttons),
    ptx.length > 0 && html("span", { class: "ptx" }, ptx.join("\n")));
}

function sourceOf(kernel, drawing) {
  const source = html("div", { class: "source" });
  let first = null;
  const buttonFor = (chip) => {
    const button = html("button", { class: chip.isBad ? "bad" : "", "aria-pressed": false, onclick: () => {
      source.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
      button.setAttribute("aria-pressed", true);
      drawing.replaceChildren(html("div", {}, chip.draw()));
    } }, chip.text);
    if (first === null || chip.rank > first.rank) first = { rank: chip.rank, button };
    return button;
  };
  for (const file of new Set(kernel.lines.map((line) => line.file))) {
    const lines = new Map(kernel.lines.filter((line) => line.file === file).map((line) => [line.line, line]));
    const texts = sourceFiles.get(file) ?? new Map();
    const [lowest, highest] = [Math.min(...lines.keys()), Math.max(...lines.keys())];
    const near = [...lines.keys()].flatMap((number) => [-3, -2, -1, 0, 1, 2, 3].map((offset) => number + offset));
    const numbers = [...new Set(near)].filter((number) => lines.has(number) || (texts.has(number) && number >= lowest && number <= highest));
    source.append(html("div", { class: "file" }, file || "no line tables"));
    numbers.sort((a, b) => a - b).forEach((number, at) => {
      if (at > 0 && number > numbers[at - 1] + 1) source.append(lineRow(0, "⋮", undefined, []));
      const line = lines.get(number);
      source.append(lineRow(number, texts.get(number) ?? "(the source cannot be read)", line, line ? chipsOf(kernel, line).map(buttonFor) : [],
        kernel.ptx[kernel.lines.indexOf(line)]));
    });
  }
  first?.button.click();
  const toggle = html("input", { type: "checkbox", onchange: () => source.classList.toggle("with-ptx", toggle.checked) });
  return [kernel.ptx.length > 0 && html("label", { class: "facts" }, toggle, " Show the PTX of each line"), source];
}

function countersOf(kernel) {
  const isCounter = (key) => /_(requests|sectors|wavefronts|operations|instructions|bytes)$|branches|barriers|shuffles/.test(key);
  const rows = Object.entries(kernel).filter(([key, value]) => isCounter(key) && value > 0);
  return html("details", {}, html("summary", {}, "All counters"),
    html("table", {}, rows.map(([key, value]) => html("tr", {}, html("td", {}, key.replaceAll("_", " ")), html("td", {}, grouped(value))))));
}

// The bars of all panels have the scale of `longest`.
function panelOf(kernel, longest) {
  const drawing = html("div", { class: "picture" });
  return html("section", {},
    html("h2", {}, kernel.kernel, " ", html("small", {}, `${timeText(kernel.predicted_time_us)}${kernel.mixed ? ", the slowest of its launches" : ""}${kernel.sampled ? ", from a sample of its blocks" : ""}`)),
    html("p", { class: "facts" }, `${kernel.registers_estimated ? "~" : ""}${kernel.registers} registers, ${bytesText(kernel.shared_bytes)} shared, `,
      `occupancy ${rounded(kernel.theoretical_occupancy_pct)}% (limited by ${profile.limiters[kernel.occupancy_limiter]}), `,
      `${bytesText(kernel.dram_bytes)} of DRAM traffic: ${rounded(kernel.dram_gb_per_s)} GB/s, or ${rounded(kernel.dram_pct_of_peak)}% of the peak`),
    html("h3", {}, "The time that each limit would take alone"), boundsOf(kernel, longest),
    adviceOf(kernel), sourceOf(kernel, drawing), drawing, countersOf(kernel));
}
