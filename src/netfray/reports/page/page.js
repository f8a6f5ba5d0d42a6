// Shows the charts that charts.py made, and plays on them the frames that playback.py made.

const MILLISECONDS_PER_PLAY = 8000;
const LONGEST_FRAME = 700; // milliseconds
const POINTER_REACH = 16; // pixels
const FULL_MAP_WIDTH = 700; // pixels; a narrower map gets smaller dots

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const dots = data.dots;
const slider = element("slider");
const tooltip = element("tooltip");

const charts = {};
for (const [id, item] of Object.entries(data.charts)) {
  [charts[id]] = (await Bokeh.embed.embed_item(item, id)).roots;
}
const part = (chart, name) => charts[chart].model.document.get_model_by_name(name);
const dotLayers = data.states.map((_, state) => part("map", `state ${state}`));
const dotScale = Math.min(1, Math.sqrt(element("map").clientWidth / FULL_MAP_WIDTH));

let play;
let states; // of each dot, in the frame that is shown
let timer = null;

function choose(index) {
  stop();
  play = data.plays[index];
  const steps = play.curve.x;
  part("progress", "whole").data = play.curve;
  part("progress", "steps").setv({ start: steps[0], end: steps.at(-1) });
  part("progress", "step axis").axis_label = play.axis;
  part("progress", "measure axis").axis_label = play.measure;
  element("explanation").textContent = play.explanation;
  // The legend keeps its entries throughout a play, so that nothing jumps.
  for (const entry of document.querySelectorAll("[data-state]")) {
    entry.hidden = !play.frames.some((frame) => frame.counts[entry.dataset.state] > 0);
  }
  element("lost-links").hidden = play.frames.at(-1).lostLines.length === 0;
  slider.max = play.frames.length - 1;
  show(play.opening);
}

function show(index) {
  const frame = play.frames[index];
  tooltip.hidden = true;
  slider.value = index;
  slider.setAttribute("aria-valuetext", frame.caption);
  element("caption").textContent = frame.caption;
  for (const entry of document.querySelectorAll("[data-state]")) {
    entry.querySelector("b").textContent = frame.counts[entry.dataset.state].toLocaleString("en");
  }
  states = statesAt(index);
  drawDots(frame.sizes);
  if (data.linesChange) {
    part("map", "lines").data = segments(data.lines, (dot) => states[dot] < data.firstLostState);
  }
  drawLostLines(segments(frame.lostLines));
  drawProgress(frame.step);
}

// A frame lists only the dots that have changed since the frame before.
function statesAt(index) {
  const latest = new Uint8Array(dots.x.length);
  for (const frame of play.frames.slice(0, index + 1)) {
    frame.dots.forEach((dot, place) => (latest[dot] = frame.states[place]));
  }
  return latest;
}

function drawDots(sizes) {
  const layers = data.states.map(() => ({ x: [], y: [] }));
  states.forEach((state, dot) => {
    layers[state].x.push(dots.x[dot]);
    layers[state].y.push(dots.y[dot]);
  });
  dotLayers.forEach(({ data_source, glyph }, state) => {
    data_source.data = layers[state];
    glyph.size = { value: sizes[state] * dotScale };
  });
}

// `ends` holds two dots for each line. A line is drawn if both of them stand.
function segments(ends, stands = () => true) {
  const columns = { x0: [], y0: [], x1: [], y1: [] };
  for (let place = 0; place < ends.length; place += 2) {
    const from = ends[place];
    const to = ends[place + 1];
    if (stands(from) && stands(to)) {
      columns.x0.push(dots.x[from]);
      columns.y0.push(dots.y[from]);
      columns.x1.push(dots.x[to]);
      columns.y1.push(dots.y[to]);
    }
  }
  return columns;
}

function drawLostLines(lines) {
  const middles = (starts, ends) => starts.map((start, line) => (start + ends[line]) / 2);
  const crosses = { x: middles(lines.x0, lines.x1), y: middles(lines.y0, lines.y1) };
  part("map", "lost lines").data = lines;
  part("map", "crosses").data = crosses.x.length <= data.mostCrosses ? crosses : { x: [], y: [] };
}

function drawProgress(step) {
  const { x, y } = play.curve;
  const place = x.indexOf(step);
  part("progress", "so far").data = { x: x.slice(0, place + 1), y: y.slice(0, place + 1) };
  part("progress", "now").data = { x: [step], y: [y[place]] };
}

// Bokeh's own tooltips are HTML, and cannot pick the nearest of many dots.
function point({ x, y, sx, sy }) {
  const { x_range, inner_width } = charts.map.model;
  const dot = nearestDot(x, y, (POINTER_REACH * (x_range.end - x_range.start)) / inner_width);
  tooltip.hidden = dot === null;
  if (dot === null) {
    return;
  }
  tooltip.querySelector("b").textContent = dots.labels[dot];
  tooltip.querySelector("i").textContent = data.states[states[dot]];
  tooltip.querySelectorAll("dd").forEach((cell) => (cell.textContent = dots.figures[cell.dataset.figure][dot]));
  const room = element("map").clientWidth - tooltip.offsetWidth;
  tooltip.style.left = `${Math.max(0, Math.min(sx - tooltip.offsetWidth / 2, room))}px`;
  tooltip.style.top = `${sy + 2 * POINTER_REACH}px`;
}

function nearestDot(x, y, reach) {
  let nearest = null;
  for (let dot = 0; dot < dots.x.length; dot++) {
    const distance = Math.hypot(dots.x[dot] - x, dots.y[dot] - y);
    if (distance < reach) {
      nearest = dot;
      reach = distance;
    }
  }
  return nearest;
}

function start() {
  show(0);
  element("run").textContent = "Stop";
  timer = setInterval(advance, Math.min(LONGEST_FRAME, MILLISECONDS_PER_PLAY / play.frames.length));
}

function advance() {
  if (slider.valueAsNumber < play.frames.length - 1) {
    show(slider.valueAsNumber + 1);
  } else {
    stop();
  }
}

function stop() {
  clearInterval(timer);
  timer = null;
  element("run").textContent = "Play";
}

function takeSnapshots() {
  for (const [id, chart] of Object.entries(charts)) {
    const snapshot = chart.export("png").canvas;
    snapshot.className = "snapshot";
    snapshot.removeAttribute("style");
    element(id).querySelector(".snapshot")?.remove();
    element(id).append(snapshot);
  }
}

slider.addEventListener("input", () => {
  stop();
  show(slider.valueAsNumber);
});
element("run").addEventListener("click", () => (timer === null ? start() : stop()));
element("plays").addEventListener("change", (event) => choose(event.target.value));
element("show-suggested")?.addEventListener("change", (event) => {
  part("map", "suggested links").visible = part("map", "suggested ends").visible = event.target.checked;
});
charts.map.model.on_event("mousemove", point);
charts.map.model.on_event("tap", point);
element("map").addEventListener("mouseleave", () => (tooltip.hidden = true));
window.addEventListener("beforeprint", takeSnapshots);

// On a touch screen a swipe should scroll the page, until the reader picks the map's tool for moving.
if (matchMedia("(pointer: coarse)").matches) {
  charts.map.model.toolbar.setv({ active_drag: null, active_scroll: null });
}
const rings = part("map", "suggested ends").glyph;
rings.size = { value: rings.size.value * dotScale };
if (!data.linesChange) {
  part("map", "lines").data = segments(data.lines);
}
choose(0);
document.body.classList.add("ready");
