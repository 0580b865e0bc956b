// Without scripts, a form's dialog opens as a popover. Here it becomes modal, which keeps taps and Tab inside.

document.addEventListener("click", (event) => {
  const button = event.target.closest("[popovertarget]");
  if (!button) return;
  event.preventDefault();
  const dialog = document.getElementById(button.getAttribute("popovertarget"));
  if (dialog.open) dialog.close();
  else dialog.showModal();
});
