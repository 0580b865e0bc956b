/** An element. Children that are strings become text, never markup; null, false and "" are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) set(element, name, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function set(element, name, value) {
  if (value === undefined || value === null || value === false) return;
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  // Through the style object, since the page's policy refuses style attributes.
  else if (name.startsWith("--")) element.style.setProperty(name, value);
  else if (name === "value") element.value = value;
  else element.setAttribute(name, value === true ? "" : value);
}

/** For a select that acts on a choice. While it is closed, each arrow or letter would make one. */
export function openOnKeys(event) {
  const chooses = /^(\S|Arrow.+|Page.+|Home|End)$/.test(event.key) && !(event.ctrlKey || event.metaKey || event.altKey);
  if (!chooses || !event.target.showPicker) return;
  event.preventDefault();
  event.target.showPicker();
}

/** A key handler by which Up and Down go through the search box and the links that match `links`. */
export const moveByArrows = (links) => (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...event.currentTarget.querySelectorAll(`[type=search], ${links}`)];
  if (!step || !stops.includes(event.target)) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
};

/** Wraps `run(signal)` so that each call cancels the one before, and waits `delay` ms for the next. */
export function latest(run, delay, viewSignal) {
  let controller;
  return (wait = delay) => {
    controller?.abort();
    controller = new AbortController();
    const signal = AbortSignal.any([controller.signal, viewSignal]);
    setTimeout(() => signal.aborted || run(signal), wait);
  };
}
