// The server acts once on a form that is sent twice (web/admin/receipts.py). This covers what it cannot see.

// The second half of a double click would start another download, or press a button of the page that has just come.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.type === "submit") event.preventDefault();
});

// A reload, or Back, asks for the page as it is then: without the form that led here, and without its notice.
const address = new URL(document.querySelector("main").dataset.address || location.href, location.href);
address.searchParams.delete("done");
history.replaceState(null, "", address);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
