// Draws each <figure> from its <data> elements. Names reach only the canvas, so they are never markup.
"use strict";

// Okabe and Ito's colours, which colour-blind readers can tell apart, after a grey for the baseline.
const COLOURS = ["#555e6e", "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#9a8f00"];
const LAYERS = ["#aab2bf", "#3d5a98", "#5aa892", "#9fd3ee", "#e0b04c", "#b5739d"];
const MUTED = "#5d6778";

function colourOf(element) {
  const index = Number(element.dataset.colour);
  return COLOURS[index] ?? `hsl(${(index * 137) % 360}, 55%, 42%)`;
}

const shown = (number) => number.toLocaleString("en", { maximumSignificantDigits: 4 });
const titled = (text, more) => ({ title: { display: Boolean(text), text }, ...more });
// An axis's title ends with its unit in brackets.
const unitOf = (title) => title.match(/\(([^()]*)\)$/)?.[1] ?? "";
const tooltip = (value, title) => ({ tooltip: { callbacks: { label: (item) => `${item.dataset.label}: ${value(item.parsed)}`, ...title } } });

function read(figure) {
  return {
    x: figure.querySelector(".x").textContent,
    y: figure.querySelector(".y").textContent,
    labels: [...figure.querySelectorAll(".label")].map((label) => label.textContent),
    series: [...figure.querySelectorAll("data")].map((element) => ({
      name: element.textContent,
      values: JSON.parse(element.value),
      colour: colourOf(element),
      flags: element.dataset,
    })),
  };
}

function lines({ x: start, y, series }) {
  const ends = series.filter(({ flags }) => !("dashed" in flags)).map(({ values }) => values.at(-1)[0]);
  const end = Math.max(...ends);
  const units = [["days", 86400], ["hours", 3600], ["minutes", 60]];
  const [unit, seconds] = units.find(([, length]) => end > 4 * length) ?? ["seconds", 1];
  const date = (time) => new Date(Date.parse(start) + Math.round(time * seconds) * 1000).toISOString().slice(0, seconds > 1 ? 16 : 19).split("T");
  const when = ([{ parsed }]) => `After ${shown(parsed.x)} ${unit}${start ? `: ${date(parsed.x).join(" ")} UTC` : ""}`;
  const time = titled(start ? "Date and time (UTC)" : `Simulated time (${unit})`, { type: "linear", min: 0, max: end / seconds || 1 });
  // A tick at the very end could overlap the one before it. Steps in hours divide a day.
  const stepSize = unit === "hours" ? [1, 2, 3, 6, 12].find((hours) => end / seconds / hours <= 8) : undefined;
  if (start) time.ticks = { callback: date, maxRotation: 0, autoSkipPadding: 16, includeBounds: false, stepSize };
  const marksEnds = Math.min(...ends) < end;
  const datasets = series.map(({ name, values, colour, flags }) => ({
    label: name,
    data: values.map(([time, power]) => ({ x: time / seconds, y: power })),
    borderColor: colour,
    backgroundColor: "dashed" in flags ? "transparent" : colour,
    borderDash: "dashed" in flags ? [6, 4] : [],
    stepped: "dashed" in flags,
    borderWidth: 1.4,
    borderJoinStyle: "round",
    pointRadius: values.map((_, index) => (index === values.length - 1 && (marksEnds || index === 0) ? 3 : 0)),
  }));
  return {
    type: "line",
    data: { datasets },
    options: {
      interaction: { mode: "nearest", intersect: false },
      plugins: tooltip((point) => `${shown(point.y)} ${unitOf(y)}`, { title: when }),
      scales: { x: time, y: titled(y, { beginAtZero: true }) },
    },
  };
}

// Chart.js has neither error bars nor names on points, so these two plugins draw them.
function whiskers(series) {
  return {
    id: "whiskers",
    beforeDatasetsDraw({ ctx, scales }) {
      const at = (x, y) => [scales.x.getPixelForValue(x), scales.y.getPixelForValue(y)];
      ctx.save();
      for (const { values: [x, y, left, right, low, high], colour } of series) {
        if (left !== null) stroke(ctx, colour, at(left, y), at(right, y));
        if (low !== null) stroke(ctx, colour, at(x, low), at(x, high));
      }
      ctx.restore();
    },
  };
}

function stroke(ctx, colour, from, to) {
  ctx.strokeStyle = colour;
  ctx.beginPath();
  ctx.moveTo(...from);
  ctx.lineTo(...to);
  ctx.stroke();
}

// From the top down, each name takes the first place beside its mark that is clear of marks and other names.
function names(series) {
  const places = [0, -14, 14, 28, -28, 42].flatMap((down) => [[1, down], [-1, down]]);
  return {
    id: "names",
    afterDatasetsDraw({ ctx, scales, chartArea }) {
      const marks = series.map((each) => ({ ...each, x: scales.x.getPixelForValue(each.values[0]), y: scales.y.getPixelForValue(each.values[1]) }));
      const taken = marks.map(({ x, y }) => ({ left: x - 6, right: x + 6, y }));
      const isClear = (box) =>
        box.left > chartArea.left && box.right < chartArea.right && box.y > chartArea.top && box.y < chartArea.bottom - 6 &&
        !taken.some((other) => Math.abs(other.y - box.y) < 12 && box.left < other.right && other.left < box.right);
      ctx.save();
      ctx.font = `600 12px ${Chart.defaults.font.family}`;
      ctx.textBaseline = "middle";
      for (const { name, colour, flags, x, y } of marks.sort((a, b) => a.y - b.y)) {
        if (marks.length > 16 && !("front" in flags)) continue;
        const width = ctx.measureText(name).width;
        const box = places
          .map(([side, down]) => ({ left: x + (side > 0 ? 12 : -12 - width), right: x + (side > 0 ? 12 + width : -12), y: y + down }))
          .find(isClear);
        if (!box) continue;
        taken.push(box);
        if (box.y !== y) stroke(ctx, "#c3c9d2", [x, y], [box.left > x ? box.left - 1 : box.right + 1, box.y]);
        ctx.fillStyle = "#fffd";
        ctx.fillRect(box.left - 1, box.y - 6, width + 2, 12);
        ctx.fillStyle = colour;
        ctx.fillText(name, box.left, box.y);
      }
      ctx.restore();
    },
  };
}

function trade({ x, y, series }) {
  const place = ({ values }) => ({ x: values[0], y: values[1] });
  // At least a percent wide, so that a trifling difference looks like one.
  const axis = (title, columns) => {
    const all = series.flatMap(({ values }) => columns.map((column) => values[column] ?? 0));
    const [low, high] = [Math.min(...all), Math.max(...all)];
    const margin = Math.max(0.08 * (high - low), (1 - (high - low)) / 2);
    return titled(title, { suggestedMin: low - margin, suggestedMax: high + margin, grid: { color: ({ tick }) => (tick?.value === 0 ? "#9aa3b1" : "#e8ebef") } });
  };
  const marks = {
    data: series.map(place),
    pointRadius: series.length > 100 ? 3 : 5,
    pointHoverRadius: 7,
    pointBorderWidth: 2,
    pointBorderColor: series.map(({ colour }) => colour),
    pointBackgroundColor: series.map(({ colour, flags }) => ("hollow" in flags ? "#fff" : colour)),
  };
  const front = {
    data: series.filter(({ flags }) => "front" in flags).map(place),
    showLine: true, borderColor: MUTED, borderDash: [5, 4], borderWidth: 1.5, pointRadius: 0,
  };
  const label = ({ dataIndex, raw }) => `${series[dataIndex].name}: energy ${shown(raw.y)}%, slowdown ${shown(raw.x)}%`;
  return {
    type: "scatter",
    data: { datasets: [marks, front] },
    plugins: [whiskers(series), names(series)],
    options: {
      plugins: { legend: { display: false }, tooltip: { filter: (item) => item.datasetIndex === 0, callbacks: { label } } },
      scales: { x: axis(x, [0, 2, 3]), y: axis(y, [1, 4, 5]) },
    },
  };
}

// Bars rise from 1, which is no delay at all.
function slowdown({ y, labels, series }) {
  const datasets = series.map(({ name, values, colour }) => ({ label: name, data: values, backgroundColor: colour, base: 1, minBarLength: 2, maxBarThickness: 48 }));
  const least = Math.min(1, ...series.flatMap(({ values }) => values));
  return {
    type: "bar",
    data: { labels, datasets },
    options: {
      plugins: tooltip((bar) => `${shown(bar.y)} × the time at full speed`),
      scales: { x: { grid: { display: false } }, y: titled(y, { min: least > 0.9999 ? 1 : undefined, beginAtZero: false, suggestedMax: 1.05 }) },
    },
  };
}

function stack({ x, labels, series }, figure) {
  figure.style.height = `${100 + 38 * labels.length}px`;
  const datasets = series.map(({ name, values, flags }) => ({ label: name, data: values, backgroundColor: LAYERS[flags.layer % LAYERS.length] }));
  return {
    type: "bar",
    data: { labels, datasets },
    options: {
      indexAxis: "y",
      plugins: tooltip((bar) => `${shown(bar.x)} ${unitOf(x)}`),
      scales: { x: titled(x, { stacked: true }), y: { stacked: true, grid: { display: false } } },
    },
  };
}

// A figure of a search's trials, against one varied setting.
function search({ x, y, series }) {
  const marks = {
    best: { pointRadius: 8, borderColor: COLOURS[2], backgroundColor: COLOURS[2] },
    meets: { pointRadius: 4, borderColor: COLOURS[1], backgroundColor: COLOURS[1], showLine: true, borderWidth: 1.4 },
    misses: { pointRadius: 4, borderColor: "#b3261e", backgroundColor: "#fff", borderWidth: 2 },
    bound: { pointRadius: 0, borderColor: MUTED, backgroundColor: "transparent", showLine: true, borderDash: [6, 4], borderWidth: 1.4 },
  };
  const datasets = series.map(({ name, values, flags }) => ({ label: name, data: values.map(([x, y]) => ({ x, y })), ...marks[flags.mark] }));
  // One overloaded trial would otherwise flatten all the others.
  const heights = series.flatMap(({ values }) => values.map(([, height]) => height));
  const isWide = Math.min(...heights) > 0 && Math.max(...heights) > 8 * Math.min(...heights);
  const scale = isWide ? { type: "logarithmic", ticks: { callback: shown, maxTicksLimit: 8 } } : { grace: "5%" };
  return {
    type: "scatter",
    data: { datasets },
    options: {
      plugins: tooltip((point) => `${shown(point.y)} at ${x} = ${point.x}`),
      scales: { x: titled(x), y: titled(y, scale) },
    },
  };
}

function drawVisible() {
  for (const figure of document.querySelectorAll("figure")) {
    const canvas = figure.querySelector("canvas");
    if (figure.closest("details:not([open])") || Chart.getChart(canvas)) continue;
    const chart = { lines, trade, slowdown, stack, search }[figure.dataset.chart](read(figure), figure);
    const axes = [chart.options.scales.y, chart.options.scales.x].map((axis) => axis.title?.text);
    canvas.setAttribute("aria-label", `Chart of ${axes.filter(Boolean).join(" against ")}`);
    new Chart(canvas, chart);
  }
}

Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: MUTED, locale: "en" });
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.plugins.legend.labels.boxWidth = 14;
for (const name of document.querySelectorAll(".variant")) name.style.setProperty("--colour", colourOf(name));
document.addEventListener("toggle", drawVisible, true);
drawVisible();
