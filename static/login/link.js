// A one-time link carries its token in the fragment, which only the browser sees. This hands it to the server.
// The tab keeps the token while the link is open, so that it outlasts a reload or a login without being in an address.

const KEY = "inkwell-link";
const field = document.querySelector("[name=link]");

function swapKept(token) {
  try {
    const kept = sessionStorage.getItem(KEY);
    sessionStorage.setItem(KEY, token);
    return kept;
  } catch {
    return null; // storage is blocked, so the page asks for the link
  }
}

addEventListener("hashchange", () => location.reload());

if (field.form.id === "link") {
  const kept = swapKept("");
  field.value = location.hash.slice(1) || kept || "";
  history.replaceState(null, "", location.pathname);
  if (field.value) field.form.submit();
} else {
  swapKept(field.value);
}
