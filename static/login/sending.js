// A form that is on its way is not sent again, which would throw away the answer to the first press.

// The page stays in place if the person stops the request, or if an app takes the answer.
const PATIENCE_MS = 15000;
let sentAt = -Infinity;

document.addEventListener("submit", (event) => {
  if (!event.target.closest("main")) return;
  if (event.timeStamp - sentAt < PATIENCE_MS) event.preventDefault();
  else sentAt = event.timeStamp;
});
