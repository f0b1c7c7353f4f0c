"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const HEAT = ["#d5dce3", "#4393c3", "#e6b800", "#f46d43", "#a50026"];
const ACTIVITIES = { computing: [0, 158, 115], sending: [0, 114, 178], waiting: [214, 220, 226], done: [255, 255, 255] };
const LISTED_PORTS = 12;

// Elements. Strings become text nodes, so no name is ever read as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const note = (text) => html("p", { class: "note" }, text);
const section = (id, title, ...children) => html("section", { id }, html("h2", {}, title), ...children);
const sum = (values) => values.reduce((a, b) => a + b, 0);
const most = (values) => values.reduce((a, b) => Math.max(a, b), 0);
const percent = (share) => `${number(100 * share)}%`;

function number(value, digits = 0) {
  const format = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value == null ? "" : value.toLocaleString("en", format);
}

function table(heads, rows) {
  const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html("table", {}, html("thead", {}, row("th", heads)), html("tbody", {}, rows.map((it) => row("td", it))));
}

/** Bars from one origin, each a share and a colour, the longest first. */
function bars(...all) {
  const bar = ([share, colour]) => html("div", { style: `width:${100 * share || 0}%;background:${colour}` });
  return html("div", { class: "bar" }, all.map(bar));
}

function key(title, entries) {
  const entry = ([name, colour]) => [html("span", { style: `background:${colour}` }), name];
  return html("p", { class: "note key" }, title, entries.map(entry));
}

/** Shows what `describe` gives while the pointer is over `node`. */
function explain(node, describe) {
  const tip = document.getElementById("tip");
  node.addEventListener("pointermove", (event) => {
    tip.textContent = describe(event);
    tip.hidden = false;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
  });
  node.addEventListener("pointerleave", () => (tip.hidden = true));
  return node;
}

// Time. `at` is the number of a stretch, or null for the whole run.

function span(run, stretch, at) {
  const end = run.result.total_cycles;
  return at === null ? [0, end] : [at * stretch, Math.min(end, (at + 1) * stretch)];
}

function rate(run, row, at) {
  const [from, to] = span(run, run.map.stretch, at);
  return (at === null ? sum(row) : row[at] ?? 0) / (to - from);
}

const load = (run, port, at) => Math.min(1, rate(run, port.flits ?? [], at));
const queued = (run, port, at) => rate(run, port.queued, at);
const heat = (share) => HEAT[Math.min(HEAT.length - 1, Math.floor(share * HEAT.length))];
const portName = (run, port) => `${run.map.routers[port.router].name} ${port.name} to ${port.to}`;
const cyclesText = ([from, to]) => `cycles ${number(from)} to ${number(to)}`;

function portText(run, port, at) {
  const figures = [];
  if (port.flits) figures.push(`load ${number(load(run, port, at), 3)}`);
  if (run.map.has_queues) figures.push(`${number(queued(run, port, at), 1)} flits queued`);
  return `${portName(run, port)}: ${figures.join(", ")}`;
}

function highest(items, measure) {
  const measured = items.map((item) => [measure(item), item]).filter(([value]) => value > 0);
  return measured.sort((a, b) => b[0] - a[0]).map(([, item]) => item);
}

// The parts of a run.

function summary(run) {
  const { result, map } = run;
  const facts = [`${run.traffic}: ${result.status}, ${number(result.packets.delivered)} packets delivered in ${number(result.total_cycles)} cycles.`];
  if (result.completion_cycles != null) {
    const time = number(result.completion_cycles / run.clock_mhz, 2);
    facts.push(`The programs were done after ${number(result.completion_cycles)} cycles, which is ${time} µs at ${run.clock_mhz} MHz.`);
  }
  for (const timeline of run.timelines) {
    const whole = sum(timeline.ends.map((end) => end ?? result.total_cycles)) || 1;
    const [computing, sending] = [timeline.computing, timeline.sending].map((rows) => sum(rows.map(sum)) / whole);
    facts.push(`The ranks of “${result.jobs[timeline.job].name}” computed for ${percent(computing)} of their time, sent for ${percent(sending)}, and waited for ${percent(Math.max(0, 1 - computing - sending))}.`);
  }
  const [busiest] = highest(map?.ports ?? [], (port) => load(run, port, null));
  const [fullest] = highest(map?.ports ?? [], (port) => queued(run, port, null));
  if (busiest) facts.push(`The busiest link was ${portText(run, busiest, null)}.`);
  if (fullest) facts.push(`Flits waited most at ${portText(run, fullest, null)}.`);
  const failure = run.failure && html("p", { class: "failure" }, run.failure);
  return html("section", { id: "summary" }, failure, html("ul", {}, facts.map((fact) => html("li", {}, fact))));
}

function jobs({ result, traffic }) {
  const all = result.jobs.length ? result.jobs : [{ ...result, name: traffic }];
  const longest = most(all.map((job) => job.latency.p99));
  const row = ({ name, endpoints, accepted, accepted_min_source, latency, completion_cycles }) => [
    name, number(endpoints?.length), number(completion_cycles), number(accepted, 3), number(accepted_min_source, 3),
    number(latency.mean, 1), number(latency.p50), number(latency.p99), number(latency.max),
    bars([latency.p99 / longest, "#a9cbe4"], [latency.p50 / longest, "#0072b2"]),
  ];
  const bySize = (job) => [
    job.sizes && [html("h3", {}, `${job.name}, by size`), table(["bytes", "cycles", "bytes a cycle"],
      job.sizes.map((it) => [number(it.bytes), number(it.cycles, 1), number(it.bytes_per_cycle, 3)]))],
    job.slowdown && [html("h3", {}, `${job.name}, slowdown by size`), table(["bytes, up to", "flows", "median", "p99"],
      job.slowdown.map((it) => [number(it.bytes_up_to), number(it.flows), number(it.p50, 2), number(it.p99, 2)]))],
  ].flat();
  const heads = ["job", "endpoints", "done at", "accepted", "worst source", "mean", "median", "p99", "max", ""];
  return section("jobs", "Latency by job",
    note("Latency is that of packets, in cycles. The bars show its median and its 99th percentile. Accepted load is in flits per endpoint per cycle."),
    table(heads, all.map(row)), all.map(bySize));
}

/** The network, coloured for one stretch of time, and the outputs at which flits waited then. */
function network(run) {
  const { map } = run;
  if (!map) return section("links", "Link heat", note("This fabric has too many ports for a history of each."));
  const count = Math.ceil(run.result.total_cycles / map.stretch);
  const stretches = [...Array(count).keys()];
  const portsOf = map.routers.map(() => []);
  map.ports.forEach((port) => portsOf[port.router].push(port));
  const held = (router) => sum(portsOf[router].map((port) => queued(run, port, at)));
  let at = null;

  const cables = map.cables.map((cable) => {
    const ports = cable.ports.map((index) => map.ports[index]);
    const node = explain(svg("path", { d: cable.path }), () => ports.map((port) => portText(run, port, at)).join("\n"));
    ports.forEach((port) => (port.node = node));
    return { ports, node };
  });
  const routers = map.routers.map((router, index) => {
    const node = explain(svg("circle", { cx: router.x, cy: router.y, r: map.radius }), () => {
      const forwarded = sum(portsOf[index].map((port) => load(run, port, at)));
      const fullest = highest(portsOf[index], (port) => queued(run, port, at)).slice(0, 3);
      const own = `${router.name}: ${number(forwarded, 3)} flits a cycle to other routers`;
      return [own + (map.has_queues ? `, ${number(held(index), 1)} queued` : ""), ...fullest.map((port) => portText(run, port, at))].join("\n");
    });
    portsOf[index].forEach((port) => (port.node ??= node));
    return node;
  });
  const label = (router, index) => svg("text", { x: router.x, y: router.y, dy: "0.35em", "font-size": map.radius }, `${index}`);
  const [wires, waits, period] = [svg("g", {}), html("div", {}), html("output", {})];
  const totals = stretches.map((it) => sum(map.ports.map((port) => port.flits?.[it] ?? 0)));
  const columns = totals.map((total, it) => {
    const height = total / most(totals) || 0;
    const column = svg("rect", { x: it, y: 1 - height, width: 0.9, height });
    column.addEventListener("click", () => show(it));
    return explain(column, () => `${cyclesText(span(run, map.stretch, it))}: ${number(total)} flits on links`);
  });
  const slider = html("input", { type: "range", min: 0, max: count - 1, value: 0, "aria-label": "time" });
  const whole = html("button", {}, "whole run");
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  whole.addEventListener("click", () => show(null));

  function show(stretch) {
    at = stretch;
    if (at !== null) slider.value = at;
    period.textContent = cyclesText(span(run, map.stretch, at));
    columns.forEach((column, it) => column.setAttribute("fill", at === null || at === it ? "#0072b2" : "#a9cbe4"));
    const width = Math.min(3, Math.max(0.6, Math.sqrt(600 / cables.length)));
    const shares = cables.map(({ ports, node }) => [most(ports.map((port) => load(run, port, at))), node]);
    // The busiest links are drawn last, and so on top.
    for (const [share, node] of shares.sort((a, b) => a[0] - b[0])) {
      wires.append(fill(node, { stroke: heat(share), "stroke-width": width * (1 + share), "stroke-opacity": 0.85 }, []));
    }
    const fullest = Math.max(1, most(routers.map((_, index) => held(index))));
    routers.forEach((node, index) => node.setAttribute("fill", `hsl(275 60% ${100 - (40 * held(index)) / fullest}%)`));
    waits.replaceChildren(waitsTable(run, at));
  }

  show(null);
  const picture = svg("svg", { id: "map", viewBox: `0 0 ${map.size.join(" ")}`, role: "img", "aria-label": "the network" },
    wires, routers, map.radius > 6 && map.routers.map(label));
  return [
    section("links", "Link heat",
      note("The columns are the flits on all links over time. Choose a stretch, and point at a link or a router for its figures. A darker router holds more flits."),
      svg("svg", { id: "traffic", viewBox: `0 0 ${count} 1`, preserveAspectRatio: "none" }, columns),
      html("div", { class: "controls" }, slider, period, whole),
      key("Load of the busier direction, up to", HEAT.map((colour, step) => [number((step + 1) / HEAT.length, 1), colour])),
      picture),
    section("waits", "Where flits waited", waits),
  ];
}

function waitsTable(run, at) {
  if (!run.map.has_queues) return note("No queue was seen. Only the model can look into the routers, so use it or lockstep.");
  const all = highest(run.map.ports, (port) => queued(run, port, at));
  const total = sum(all.map((port) => queued(run, port, at)));
  const listed = all.slice(0, LISTED_PORTS);
  const row = (port) => {
    const flits = queued(run, port, at);
    return [portName(run, port), port.flits ? number(load(run, port, at), 3) : "", number(flits, 1), percent(flits / total),
      bars([flits / queued(run, all[0], at), "#8e5bb5"])];
  };
  const list = table(["output", "load", "flits queued", "of all", ""], listed.map(row));
  listed.forEach((port, index) => {
    for (const name of ["pointerenter", "pointerleave"]) {
      list.tBodies[0].rows[index].addEventListener(name, () => port.node.classList.toggle("marked", name === "pointerenter"));
    }
  });
  return html("div", {},
    note(`The mean number of flits that a router held for one output, in ${cyclesText(span(run, run.map.stretch, at))}. A busy output holds about two. A long queue at a full link or an endpoint is a cause; one at a link with little load waits for something further on.`),
    list);
}

function timeline(run, { job, step, stretch, ends, computing, sending }) {
  const count = computing[0].length;
  const shares = (row, at) => {
    const [from, to] = span(run, stretch, at);
    const alive = Math.max(0, Math.min(to, ends[row] ?? to) - from);
    const [own, out] = [computing[row][at], sending[row][at]];
    return [own, out, Math.max(0, alive - own - out), to - from - alive].map((cycles) => cycles / (to - from));
  };
  const style = `height:${Math.min(400, Math.max(32, 10 * ends.length))}px`;
  const canvas = html("canvas", { width: count, height: ends.length, style });
  const [image, colours] = [new ImageData(count, ends.length), Object.values(ACTIVITIES)];
  for (let pixel = 0; pixel < count * ends.length; pixel++) {
    const own = shares(Math.floor(pixel / count), pixel % count);
    image.data.set([0, 1, 2].map((channel) => sum(own.map((share, it) => share * colours[it][channel]))).concat(255), 4 * pixel);
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  const { name, endpoints } = run.result.jobs[job];
  explain(canvas, (event) => {
    const index = (offset, size, all) => Math.max(0, Math.min(all - 1, Math.floor((offset / size) * all)));
    const [row, at] = [index(event.offsetY, canvas.clientHeight, ends.length), index(event.offsetX, canvas.clientWidth, count)];
    const parts = shares(row, at).map((share, it) => `${Object.keys(ACTIVITIES)[it]} ${percent(share)}`);
    return `rank ${row * step} on endpoint ${endpoints[row * step]}, ${cyclesText(span(run, stretch, at))}\n${parts.join(", ")}`;
  });
  const axis = html("div", { class: "axis" }, html("span", {}, "0"), html("span", {}, `${number(run.result.total_cycles)} cycles`));
  return [html("h3", {}, step > 1 ? `${name}, one rank in ${step}` : name), canvas, axis];
}

function showRun(run) {
  const colours = Object.entries(ACTIVITIES).map(([name, colour]) => [name, `rgb(${colour})`]);
  const ranks = run.timelines.length > 0 && section("timeline", "The ranks' timeline",
    key("Rank 0 is at the top, and a mix is a blend. A rank that the fabric holds back counts as sending.", colours),
    run.timelines.map((it) => timeline(run, it)));
  document.getElementById("run").replaceChildren(html("div", {}, summary(run), jobs(run), ranks, network(run)));
}

function showSweep({ curves, plot }) {
  const rows = curves.flatMap(([name, curve]) => curve.points.flatMap((point) => {
    const row = (job, own) => [name, curve.points.length > 1 || plot ? number(point.offered, 2) : "", job, number(own.accepted, 3),
      number(own.latency, 1), number(own.latency_p99), number(own.completion_cycles), point.status];
    return point.jobs?.map((job) => row(job.name, job)) ?? [row("", point)];
  }));
  const points = table(["curve", "load", "job", "accepted", "latency", "p99", "done at", "status"], rows);
  const choice = html("select", { "aria-label": "run" }, data.runs.map((run) => html("option", {}, run.name)));
  choice.addEventListener("change", () => showRun(data.runs[choice.selectedIndex]));
  fill(document.getElementById("sweep"), {}, [
    plot && html("img", { src: `data:image/svg+xml,${encodeURIComponent(plot)}`, alt: "Latency against load", width: 600 }),
    plot ? html("details", {}, html("summary", {}, "Every point"), points) : points,
    data.runs.length > 0 && html("h2", {}, "One run: ", choice),
  ]);
}

if (data.sweep) showSweep(data.sweep);
if (data.runs.length) showRun(data.runs[0]);
