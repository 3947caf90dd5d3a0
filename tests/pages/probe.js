// Added to a copy of a page, to use it as a reader would and to say what it shows.

const pause = () => new Promise((resume) => setTimeout(resume, 50));
const find = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const words = (element) => element.textContent.replaceAll('\u00a0', ' ');
const byId = (elements, describe) =>
    Object.fromEntries(elements.map((each) => [each.id, describe(each)]));

/** Axes and labels are grey or faint, so solid colour is data. */
function colouredPixels(canvas) {
  // A copy, because Chromium warns when one canvas is read twice.
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
  copy.drawImage(canvas, 0, 0);
  const {data} = copy.getImageData(0, 0, canvas.width, canvas.height);
  let found = 0;
  for (let at = 0; at < data.length; at += 4) {
    const isInk = data[at + 3] === 255 && data[at] < 40;
    if (isInk || (data[at + 3] > 50 && Math.abs(data[at] - data[at + 2]) > 60)) ++found;
  }
  return found;
}

function describeChart(canvas) {
  const {data, scales, tooltip} = Chart.getChart(canvas);
  const point = (value) =>
      value?.x === undefined ? value : [value.x, value.y, value.low, value.high];
  const series = ({label = null, showLine: joined = false, data: values}) =>
      ({label, joined, values: values.map(point)});
  return {
    coloured: colouredPixels(canvas),
    labels: data.labels,
    series: data.datasets.map(series),
    axes: [scales.x, scales.y].map(({options}) => options.title.text),
    tooltip: tooltip.opacity ?
        [...tooltip.title, ...tooltip.body.flatMap(({lines}) => lines), ...tooltip.footer] :
        [],
  };
}

const looks = [];

async function look() {
  await pause();
  const rows = (table) => [...table.rows].map((row) => [...row.cells].map(words));
  looks.push({
    title: words(find('h1')),
    text: byId(all('main [id]'), words),
    tables: byId(all('main [id]'), (part) => all('table', part).map(rows)),
    charts: byId(all('canvas'), describeChart),
    tags: [...new Set(all('main *').map((element) => element.localName))],
    requests: performance.getEntriesByType('resource').length,
    too_wide: document.documentElement.scrollWidth > innerWidth,
  });
}

/** Sends a mouse event to one point of a chart, or `shift` pixels to its right. */
async function point(type, id, series, index, shift = 0) {
  const canvas = find(`#${id}`);
  const {x, y} = Chart.getChart(canvas).getDatasetMeta(series).data[index].getCenterPoint();
  const {left, top} = canvas.getBoundingClientRect();
  canvas.dispatchEvent(new MouseEvent(type, {clientX: left + x + shift, clientY: top + y}));
  await pause();
}

/** The series and the index at which a chart has a sweep's point. */
function placeOf(id, number) {
  const places = Chart.getChart(id).data.datasets.map(
      ({data}, series) => [series, data.findIndex(({row}) => row?.point === number)]);
  return places.find(([, index]) => index >= 0);
}

function pick(id, title) {
  const list = find(`#${id}`);
  list.selectedIndex = [...list.options].findIndex((option) => option.text === title);
  list.dispatchEvent(new Event('change'));
}

const press = (id, title) => all(`#${id} button`).find((button) => words(button) === title).click();

/** Leaves JSON that needs no escaping as the whole document. */
function finish() {
  const escape = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`;
  document.documentElement.textContent = JSON.stringify(looks).replace(/[^ -~]|[<>&]/g, escape);
}
