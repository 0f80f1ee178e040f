// Keeps the WebSocket open, and acts on the server's packets. All state is the server's, so a reload loses nothing.
/* global Drawing, followInput */

const PULSE_MS = 10;

const canvas = document.querySelector("canvas");
const keyboard = document.getElementById("keyboard");
const notice = document.getElementById("notice");
const view = { state: null, limits: null, send };
const pause = { start: 0, end: 0, lastAwake: 0 };
let socket = null;
let drawing = null;
let noticeTimer = 0;
let redrawRequest = 0;

function tell(text, seconds = 0) {
  notice.textContent = text;
  clearTimeout(noticeTimer);
  if (seconds > 0) noticeTimer = setTimeout(() => tell(""), 1000 * seconds);
}

function send(...message) {
  if (socket && socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function sendSize() {
  if (!view.limits || innerWidth < 1 || innerHeight < 1) return;
  const { side, pixels } = view.limits;
  const most = Math.min(4, side / Math.max(innerWidth, innerHeight), Math.sqrt(pixels / (innerWidth * innerHeight)));
  const density = Math.max(0.5, Math.min(devicePixelRatio, most));
  send("size", ...[innerWidth, innerHeight].map((units) => Math.max(1, Math.floor(units * density))), density);
}

// The viewer may have the size of another page that shows it too.
function redraw() {
  if (!view.state) return;
  const [width, height] = view.state.size.map((pixels) => pixels / view.state.density);
  const scale = Math.min(1, innerWidth / width, innerHeight / height);
  Object.assign(canvas.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  drawing.draw(view.state);
}

// A slow browser then skips the pictures that are stale.
function redrawSoon() {
  cancelAnimationFrame(redrawRequest);
  redrawRequest = requestAnimationFrame(redraw);
}

function setState(state) {
  view.state = state;
  document.title = state.title;
  keyboard.inputMode = state.is_typing ? "text" : "none";
}

function saveDownload(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch (error) {
    prompt("The browser keeps this page from the clipboard. Copy the text from here:", text);
  }
}

// A browser that draws in software is deaf meanwhile, so an event just after such a pause may be as old as the pause.
function earliestArrival() {
  const now = performance.now();
  if (now - pause.lastAwake > 2 * PULSE_MS) Object.assign(pause, { start: pause.lastAwake, end: now });
  pause.lastAwake = now;
  return now - pause.end < PULSE_MS ? pause.start : now;
}

async function takePacket(data, isCurrent) {
  const arrival = earliestArrival();
  const start = 4 + new DataView(data).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, start - 4)));
  const slice = ([offset, length]) => new Uint8Array(data, start + offset, length);
  const apply = await drawing.decode(header, slice);
  return () => {
    if (!isCurrent()) return;
    if (header.limits) {
      view.limits = header.limits;
      drawing.lists = [];
      sendSize();
    }
    if (header.state) setState(header.state);
    if (header.download) saveDownload(header.download[0], slice(header.download[1]));
    if (header.clipboard) copyText(header.clipboard);
    apply();
    redrawSoon();
    if (header.picture) canvas.dataset.picture = "lossy";
    if (header.exact) canvas.dataset.picture = header.exact.is_last ? "exact" : "lossy";
    send("shown", Math.min((performance.now() - arrival) / 1000, 60));
  };
}

function connect(delay) {
  const address = new URL(`socket${location.search}`, location.href);
  address.protocol = location.protocol.replace("http", "ws");
  const own = (socket = new WebSocket(address));
  let shown = Promise.resolve();
  own.binaryType = "arraybuffer";
  own.onmessage = ({ data }) => {
    if (delay !== 0 && notice.dataset.stays !== "yes") tell("");
    delay = 0;
    // Packets are decoded side by side, and shown in order.
    const decoded = takePacket(data, () => own === socket);
    shown = shown.then(async () => (await decoded)()).catch(() => own.close());
  };
  own.onclose = ({ code, reason }) => {
    const isRefusal = code === 1008 || code === 1009;
    notice.dataset.stays = isRefusal ? "yes" : "no";
    if (code === 1001) return tell(reason || "The server has stopped.");
    tell(reason || "The connection is lost. The scene is safe on the server. Trying again…", isRefusal ? 10 : 0);
    setTimeout(() => connect(Math.min(2 * delay + 250, 4000)), delay + 100);
  };
}

async function upload(files) {
  const { message, upload: mostBytes, files: mostFiles } = view.limits;
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (total > mostBytes || files.length > mostFiles) {
    return tell(`A drop may have at most ${mostFiles} files and ${mostBytes / 2 ** 30} GiB.`, 10);
  }
  const own = socket;
  const piece = message / 4;
  let sent = 0;
  for (const file of files) {
    send("upload", file.name, file.size);
    for (let start = 0; start < file.size; start += piece) {
      const bytes = await file.slice(start, start + piece).arrayBuffer();
      while (own.bufferedAmount > piece && own.readyState === WebSocket.OPEN) {
        await new Promise((done) => setTimeout(done, 2));
      }
      if (own.readyState !== WebSocket.OPEN) return;
      own.send(bytes);
      tell(`Sending ${file.name}: ${Math.floor(100 * (sent += bytes.byteLength) / total)}%`);
    }
  }
  send("drop");
  tell("");
}

function followDrops() {
  let uploads = Promise.resolve();
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry());
    if (entries.some((entry) => entry && entry.isDirectory)) {
      return tell("Drop the files themselves, and not their folder.", 10);
    }
    const files = [...event.dataTransfer.files];
    if (files.length === 0 || !view.limits) return;
    uploads = uploads.then(() => upload(files)).catch((error) => {
      socket.close();
      notice.dataset.stays = "yes";
      tell(error.message, 10);
    });
  });
}

try {
  drawing = new Drawing(canvas);
  canvas.addEventListener("webglcontextlost", () => location.reload());
  for (const type of ["resize", "focus"]) addEventListener(type, () => { sendSize(); redraw(); });
  followInput(view, canvas, keyboard);
  followDrops();
  setInterval(earliestArrival, PULSE_MS);
  connect(1);
} catch (error) {
  tell(error.message);
}
