// Blue, grey and red, as in the key under the map.
const SHADES = [[33, 102, 172], [226, 226, 222], [178, 24, 43]];
const SQUARE = 14, MOST_DOTS = 1500, MOST_ZOOM = 400;

function shade(share) {
  const [middle, end] = [SHADES[1], SHADES[share < 0 ? 0 : 2]];
  return `rgb(${middle.map((part, at) => Math.round(part + (end[at] - part) * Math.min(Math.abs(share), 1)))})`;
}

async function showMap(map) {
  const { columns, more } = await unpack(map);
  const [canvas, readout] = ["canvas", "output"].map((tag) => map.querySelector(tag));
  const pen = canvas.getContext("2d");
  const view = { x: 0, y: 0, zoom: 1 };
  let width, height, scale, marks = [];
  const onScreen = (x, y) => [width / 2 + (x - view.x) * scale, height / 2 - (y - view.y) * scale];

  // Dots if few are in view, and otherwise squares that hold their median.
  function visibleMarks() {
    const dots = [];
    columns.x.forEach((_, at) => {
      const [x, y] = onScreen(columns.x[at], columns.y[at]);
      if (x < 0 || y < 0 || x > width || y > height) return;
      dots.push({ x, y, at, value: columns.value[at], count: columns.count[at], name: columns.name?.[at] });
    });
    if (dots.length <= MOST_DOTS) return dots;
    const side = SQUARE / scale, squares = new Map();
    for (const dot of dots) {
      const key = `${Math.floor(columns.x[dot.at] / side)} ${Math.floor(columns.y[dot.at] / side)}`;
      squares.get(key)?.push(dot) ?? squares.set(key, [dot]);
    }
    return [...squares].map(([key, inside]) => {
      const [x, y] = onScreen(...key.split(" ").map((place) => (Number(place) + 0.5) * side));
      const count = inside.reduce((sum, dot) => sum + dot.count, 0);
      let passed = 0;
      const { value, name } = inside.sort((a, b) => a.value - b.value).find((dot) => (passed += dot.count) >= count / 2);
      return { x, y, value, count, name, isSquare: true };
    });
  }

  function write(text, x, y) {
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }

  function drawLabels() {
    Object.assign(pen, { font: "13px system-ui, sans-serif", fillStyle: "#1c2530", strokeStyle: "white", lineWidth: 3, lineJoin: "round", textAlign: "center" });
    const taken = [];
    for (const [name, ...place] of more.labels) {
      const [x, y] = onScreen(...place), half = pen.measureText(name).width / 2;
      const clashes = taken.some((other) => Math.abs(other.x - x) < other.half + half + 40 && Math.abs(other.y - y) < 50);
      if (clashes || x < half || x > width - half || y < 20 || y > height - 40) continue;
      taken.push({ x, y, half });
      write(name, x, y);
    }
    const longest = (120 / scale) * more.step, power = 10 ** Math.floor(Math.log10(longest));
    const length = power * [5, 2, 1].find((times) => times * power <= longest);
    const unit = !more.metres ? [1, "map units"] : length < 1000 ? [1, "m"] : [1000, "km"];
    pen.textAlign = "left";
    write(`${(length / unit[0]).toLocaleString("en")} ${unit[1]}`, 10, height - 18);
    write("↑ North", 10, 20);
    pen.fillRect(10, height - 12, (length / more.step) * scale, 3);
  }

  function draw() {
    [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const sharpness = Math.max(devicePixelRatio, 2);
    [canvas.width, canvas.height] = [width * sharpness, height * sharpness];
    pen.scale(sharpness, sharpness);
    scale = (view.zoom * Math.min(width / more.size[0], height / more.size[1])) / 1.12;
    // Until it is zoomed in, a finger on the map scrolls the page.
    canvas.style.touchAction = view.zoom > 1 ? "none" : "pan-y";
    map.dataset.zoom = view.zoom;
    marks = visibleMarks();
    pen.strokeStyle = "#0004";
    for (const mark of marks) {
      pen.fillStyle = shade(mark.value / more.reach);
      pen.beginPath();
      if (mark.isSquare) pen.rect(mark.x - SQUARE / 2, mark.y - SQUARE / 2, SQUARE - 1, SQUARE - 1);
      else pen.arc(mark.x, mark.y, marks.length > 400 ? 4 : 6, 0, 2 * Math.PI), pen.stroke();
      pen.fill();
    }
    drawLabels();
  }

  function move(right, down, factor = 1, [x, y] = [width / 2, height / 2]) {
    factor = Math.min(Math.max(view.zoom * factor, 0.5), MOST_ZOOM) / view.zoom;
    view.x += ((x - width / 2) * (1 - 1 / factor) - right) / scale;
    view.y -= ((y - height / 2) * (1 - 1 / factor) - down) / scale;
    view.zoom *= factor;
    draw();
  }

  function read([x, y]) {
    const away = (mark) => Math.hypot(mark.x - x, mark.y - y);
    const mark = marks.reduce((best, other) => (away(other) < away(best) ? other : best), marks[0]);
    if (!mark || away(mark) > SQUARE) return;
    const what = mark.count > 1 ? `The median of ${written(mark.count)} ${more.noun}s` : (mark.name || `One ${more.noun}`);
    readout.value = `${what}: ${written(mark.value, 1, "exceptZero")}%`;
  }

  const fingers = new Map();
  const place = (event) => [event.offsetX, event.offsetY];
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, place(event));
    read(place(event));
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => fingers.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    const [now, before] = [place(event), fingers.get(event.pointerId)];
    if (!before) return read(now);
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    const apart = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
    other ? move(0, 0, apart(now) / apart(before), other) : move(now[0] - before[0], now[1] - before[1]);
    fingers.set(event.pointerId, now);
  };
  canvas.ondblclick = (event) => move(0, 0, 2, place(event));
  canvas.onwheel = (event) => {
    if (!event.ctrlKey && document.activeElement !== canvas) return;
    event.preventDefault();
    move(0, 0, event.deltaY < 0 ? 1.25 : 0.8, place(event));
  };
  const keys = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60], "+": [0, 0, 2], "-": [0, 0, 0.5] };
  canvas.onkeydown = (event) => keys[event.key] && (event.preventDefault(), move(...keys[event.key]));
  const [closer, further, whole] = map.querySelectorAll("button");
  closer.onclick = () => move(0, 0, 2);
  further.onclick = () => move(0, 0, 0.5);
  whole.onclick = () => draw(Object.assign(view, { x: 0, y: 0, zoom: 1 }));
  new ResizeObserver(draw).observe(canvas);
}

document.querySelectorAll(".map").forEach(showMap);
