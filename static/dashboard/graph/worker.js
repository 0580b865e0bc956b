// Runs the layout off the page's thread, in slices, so that a drag is heard between them.

import { Layout } from "./layout.js";

const SLICE_MS = 25;
let layout;
let running = false;

onmessage = ({ data }) => {
  if (data.drag) layout.drag(...data.drag);
  else layout = new Layout(data);
  if (!running) run();
};

function run() {
  const until = performance.now() + SLICE_MS;
  while (!layout.settled && performance.now() < until) layout.step();
  const snapshot = layout.snapshot();
  postMessage(snapshot, [snapshot.places.buffer, snapshot.discs.buffer]);
  running = !layout.settled;
  if (running) setTimeout(run);
}
