// What the parts of the page share. Text from the program reaches the page only as text nodes, or on a canvas.
const profile = JSON.parse(document.getElementById("profile").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child !== null && child !== false));
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const rounded = (value) => String(Number(value.toPrecision(3)));
const grouped = (value) => value.toLocaleString("en-US");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const shapeText = (size) => size.slice(0, size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1).join("×");

function scaled(value, units, digits = 3) {
  const power = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log10(value) / 3)));
  return `${Number((value / 1000 ** power).toPrecision(digits))} ${units[power]}`;
}
const timeText = (microseconds, digits) => scaled(microseconds, ["µs", "ms", "s"], digits);
const bytesText = (bytes) => scaled(bytes, ["B", "kB", "MB", "GB", "TB"]);

function drawChart(id, configuration) {
  Chart.getChart(id)?.destroy();
  Chart.defaults.color = colour("faint");
  Chart.defaults.borderColor = colour("rule");
  Object.assign(configuration.options, { animation: false, maintainAspectRatio: false });
  return new Chart(id, configuration);
}
