// Turns the mouse, fingers, keys and clipboard into messages. `view` has send(), and the server's state and limits.
/* exported followInput */

const NAMED_KEYS = /^(Escape|Enter|Tab|Backspace|Delete|Arrow(Up|Down|Left|Right)|Home|End|F1| |[A-Z0-9])$/;
const MOUSE_BUTTONS = [1, 2, 4]; // the bits of left, right and middle

function followKeys(view, keyboard) {
  const held = new Map(); // by the place of the key, whose letter may change with the modifiers
  const modifiers = { Shift: false, Control: false, Alt: false };
  const tap = (name) => [true, false].forEach((isDown) => view.send("key", name, isDown));
  const setModifiers = (event) => {
    const now = { Shift: event.shiftKey, Control: event.ctrlKey || event.metaKey, Alt: event.altKey };
    if (event.getModifierState("AltGraph")) now.Control = now.Alt = false;
    for (const [name, isDown] of Object.entries(now)) {
      if (modifiers[name] !== isDown) view.send("key", name, (modifiers[name] = isDown));
    }
  };
  addEventListener("keydown", (event) => {
    setModifiers(event);
    const isLetter = [...event.key].length === 1;
    const name = isLetter ? event.key.toUpperCase() : event.key;
    // Pasting comes as an event of its own, and reloading and zooming stay the browser's.
    if (event.isComposing || (modifiers.Control && /^[VRL0+=-]$/.test(name))) return;
    if (NAMED_KEYS.test(name) && !event.repeat) {
      // macOS reports no release while the command key is down.
      if (event.metaKey) tap(name);
      else view.send("key", held.set(event.code, name).get(event.code), true);
    }
    if (isLetter && !modifiers.Control) view.send("text", event.key);
    if (isLetter || NAMED_KEYS.test(name)) event.preventDefault();
  });
  addEventListener("keyup", (event) => {
    if (held.has(event.code)) view.send("key", held.get(event.code), false);
    held.delete(event.code);
    setModifiers(event);
  });
  addEventListener("paste", (event) => {
    event.preventDefault();
    view.send("paste", event.clipboardData.getData("text").slice(0, view.limits.message / 8));
    const wasHeld = modifiers.Control;
    view.send("key", "Control", true);
    tap("V");
    view.send("key", "Control", wasHeld);
  });
  // Keyboards on a screen, and those that compose letters, give text and no keys.
  const takeText = (event) => {
    if (event.isComposing) return;
    if (keyboard.value) view.send("text", [...keyboard.value].slice(0, 1000).join(""));
    keyboard.value = "";
  };
  keyboard.addEventListener("input", takeText);
  keyboard.addEventListener("compositionend", takeText);
  addEventListener("blur", () => {
    view.send("blur");
    held.clear();
    for (const name in modifiers) modifiers[name] = false;
  });
  return setModifiers;
}

// One finger is the left button. Two pan and pinch in the picture, and scroll a panel.
function followFingers(view, place) {
  const fingers = new Map();
  let button = null;
  let last = null;
  const press = (next) => {
    if (button !== null) view.send("button", button, false);
    if (next !== null) view.send("button", next, true);
    button = next;
  };
  return (event) => {
    const count = fingers.size;
    if (event.type === "pointerup" || event.type === "pointercancel") fingers.delete(event.pointerId);
    else fingers.set(event.pointerId, place(event));
    const [a, b = a] = fingers.values();
    if (!a) return press(null);
    const now = { x: (a[0] + b[0]) / 2, y: (a[1] + b[1]) / 2, spread: Math.hypot(a[0] - b[0], a[1] - b[1]) };
    const [left, top, width, height] = view.state.area.map((pixels) => pixels / view.state.density);
    if (fingers.size !== count) {
      // A first finger that has not moved must not count as a click.
      if (button === 0) view.send("blur");
      else press(null);
      button = null;
      view.send("move", now.x, now.y);
      const isOverPicture = now.x >= left && now.x < left + width && now.y >= top && now.y < top + height;
      if (count === 0 || (fingers.size === 2 && isOverPicture)) press(count === 0 ? 0 : 2);
    } else if (button !== null) {
      view.send("move", now.x, now.y);
      if (last.spread > 0 && now.spread > 0) view.send("wheel", 6 * Math.log(now.spread / last.spread));
    } else if (count === 2) {
      view.send("wheel", (now.y - last.y) / 75);
    }
    last = now;
  };
}

function followInput(view, canvas, keyboard) {
  const setModifiers = followKeys(view, keyboard);
  const place = (event) => {
    const scale = view.state.size[0] / view.state.density / canvas.getBoundingClientRect().width;
    return [event.clientX * scale, event.clientY * scale];
  };
  const touch = followFingers(view, place);
  let buttons = 0;
  const point = (event) => {
    if (!view.state) return;
    if (event.type === "pointerdown") {
      canvas.setPointerCapture(event.pointerId);
      event.preventDefault();
      keyboard.focus();
    }
    if (event.pointerType === "touch") return touch(event);
    setModifiers(event);
    view.send("move", ...place(event));
    MOUSE_BUTTONS.forEach((bit, button) => {
      if ((buttons ^ event.buttons) & bit) view.send("button", button, (event.buttons & bit) !== 0);
    });
    buttons = event.buttons;
  };
  for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) canvas.addEventListener(type, point);
  for (const type of ["contextmenu", "mousedown"]) canvas.addEventListener(type, (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    view.send("wheel", Math.max(-10, Math.min(-event.deltaY / [100, 3, 1][event.deltaMode], 10)));
  }, { passive: false });
}
