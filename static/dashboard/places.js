// Where the visitor was in each step of the browser's history: what an address is too small for, such as a layout.

const STORED = "inkwell-places";
const MOST_PLACES = 50; // as many steps as a browser keeps
const MOST_STORED_CHARS = 500_000;
const places = new Map(stored());

export const placeAt = (step) => places.get(step);

export function keepPlace(step, place) {
  places.delete(step);
  places.set(step, place);
  if (places.size > MOST_PLACES) places.delete(places.keys().next().value);
}

/** For a reload, or Back from another page. */
export function storePlaces() {
  let room = MOST_STORED_CHARS;
  const latest = [...places].reverse().filter((pair) => {
    room -= JSON.stringify(pair).length;
    return room > 0;
  });
  try {
    sessionStorage.setItem(STORED, JSON.stringify(latest.reverse()));
  } catch {
    // Storage is blocked or full, so the views open at their start.
  }
}

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(STORED));
  } catch {
    return null;
  }
}
