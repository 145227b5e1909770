// Drawings of one warp: its 32 lanes landing on sectors or on banks, and its mask through a branch.
const LANES = [...Array(32).keys()];
const CELL = 16;
const MARGIN = 56;
const WIDTH = MARGIN + 32 * CELL + 2;

const hasLane = (mask, lane) => ((mask >>> lane) & 1) === 1;
const laneCentre = (lane) => MARGIN + (lane + 0.5) * CELL;
const box = (x, y, width, height, name, tip) =>
  svg("rect", { x, y, width, height, rx: 1.5, fill: `var(--${name})` }, tip ? svg("title", {}, tip) : null);
const caption = (x, y, text, anchor = "start") => svg("text", { x, y, "text-anchor": anchor }, text);
const picture = (height, label, ...parts) => svg("svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": label }, parts);

function laneRow(y, label, mask, name) {
  const cells = LANES.map((lane) => box(MARGIN + lane * CELL + 1, y, CELL - 2, CELL - 2, hasLane(mask, lane) ? name : "empty", `lane ${lane}`));
  return [caption(0, y + 11, label), cells];
}

function laneHeading(mask) {
  return [[0, 8, 16, 24, 31].map((lane) => caption(laneCentre(lane), 10, lane, "middle")), laneRow(13, "lanes", mask, "blue")];
}

function wire(lane, x, y, name) {
  const start = laneCentre(lane);
  return svg("path", { d: `M${start} 28C${start} ${y - 20} ${x} 46 ${x} ${y}`, fill: "none", stroke: `var(--${name})`, opacity: 0.65 });
}

// Each touched sector is a box, in the order of addresses, and the bytes that lanes use are filled in.
function drawSectors({ bytes, worst }) {
  const active = LANES.filter((lane) => hasLane(worst.lanes, lane));
  const sectorOf = (lane) => Math.floor(worst.addresses[lane] / 32);
  const sectors = [...new Set(active.map(sectorOf))].sort((a, b) => a - b);
  const gaps = sectors.filter((sector, at) => at > 0 && sector > sectors[at - 1] + 1).length;
  const pitch = Math.min(128, (32 * CELL) / (sectors.length + 0.3 * gaps));
  const starts = new Map();
  let x = MARGIN;
  sectors.forEach((sector, at) => {
    if (at > 0) x += pitch * (sector > sectors[at - 1] + 1 ? 1.3 : 1);
    starts.set(sector, x);
  });
  const byte = (pitch - 1.5) / 32;
  const name = worst.cost > worst.ideal ? "red" : "green";
  const used = active.map((lane) => {
    const from = starts.get(sectorOf(lane)) + (worst.addresses[lane] % 32) * byte;
    return [wire(lane, from + (bytes * byte) / 2, 76, name), box(from, 76, Math.max(1.5, bytes * byte - 1), 22, name, `lane ${lane}: byte ${grouped(worst.addresses[lane])}`)];
  });
  const boxes = sectors.map((sector) => box(starts.get(sector), 76, pitch - 1.5, 22, "rule", `bytes ${grouped(32 * sector)} to ${grouped(32 * sector + 31)}`));
  const span = 32 * (sectors.at(-1) + 1 - sectors[0]);
  return picture(116, "Lanes landing on sectors", laneHeading(worst.lanes), caption(0, 91, "sectors"), boxes, used,
    caption(MARGIN, 112, `${counted(sectors.length, "sector")} of 32 bytes, within ${bytesText(span)}. Grey bytes are wasted.`));
}

// Each bank is a column, in which the different words that lanes want pile up.
function drawBanks({ bytes, kind, worst }) {
  const piles = LANES.map(() => []);
  const wires = [];
  const name = worst.cost > worst.ideal ? "red" : "green";
  for (const lane of LANES.filter((each) => hasLane(worst.lanes, each))) {
    const first = Math.floor(worst.addresses[lane] / 4);
    wires.push(wire(lane, laneCentre(first % 32), 76, name));
    for (let word = first; word < first + Math.ceil(bytes / 4); word++) {
      const same = kind === "shared-atomic" ? undefined : piles[word % 32].find((entry) => entry.word === word);
      if (same) same.lanes.push(lane);
      else piles[word % 32].push({ word, lanes: [lane] });
    }
  }
  const depth = Math.max(...piles.map((pile) => pile.length));
  const step = Math.min(CELL, 96 / depth);
  const words = piles.map((pile, bank) => [
    box(MARGIN + bank * CELL + 1, 76, CELL - 2, depth * step - 1, "empty", `bank ${bank}`),
    pile.map(({ word, lanes }, level) => box(MARGIN + bank * CELL + 1, 76 + level * step, CELL - 2, step - 1, name, `word ${word}: lane ${lanes.join(", ")}`)),
  ]);
  const bottom = 76 + depth * step;
  return picture(bottom + 30, "Lanes landing on banks", laneHeading(worst.lanes), caption(0, 87, "banks"), wires, words,
    [0, 8, 16, 24, 31].map((bank) => caption(laneCentre(bank), bottom + 11, bank, "middle")),
    caption(MARGIN, bottom + 26, `A bank gives one word a wavefront. The deepest pile has ${counted(depth, "word")}.`));
}

function drawMask({ split }) {
  return picture(92, "The mask of active lanes through a branch", laneHeading(split.lanes),
    laneRow(36, "one way", split.first_lanes, "amber"), laneRow(56, "the other", split.lanes & ~split.first_lanes, "violet"),
    caption(MARGIN, 86, "The warp runs each path in turn, while the other lanes wait."));
}

const unitOf = (access) => (access.kind.startsWith("global") ? "sector" : access.kind.startsWith("shared") ? "wavefront" : "address");
const unitsOf = (access) => (unitOf(access) === "address" ? "addresses" : `${unitOf(access)}s`);

function accessPicture(line, access) {
  const { worst } = access;
  return [
    html("h3", {}, `Line ${line.line}: ${profile.accesses[access.kind]} of ${counted(access.bytes, "byte")} a lane`),
    html("p", {}, `${counted(access.requests, "request")}. The worst is that of warp ${worst.warp} of block ${worst.block}, `,
      `with ${worst.cost} ${worst.cost === 1 ? unitOf(access) : unitsOf(access)}${worst.cost > worst.ideal ? `, where ${worst.ideal} would do` : ", the fewest possible"}.`),
    access.kind.startsWith("shared") ? drawBanks(access) : access.kind.startsWith("global") ? drawSectors(access) : null,
  ];
}

function branchPicture(line, branch) {
  return [
    html("h3", {}, `Line ${line.line}: a branch that diverges`),
    html("p", {}, `It split a warp ${grouped(branch.divergent)} times in ${grouped(branch.executions)}. This is warp ${branch.split.warp} of block ${branch.split.block}.`),
    drawMask(branch),
  ];
}
