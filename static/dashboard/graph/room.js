// The part of the canvas that the controls and the panel leave free.

export function roomBeside({ top, panel, legend }) {
  const { width, height } = top.parentElement.getBoundingClientRect();
  const sheet = !panel.hidden && panel.offsetWidth > 0.8 * width;
  const [y, margin] = [top.offsetHeight + 26, Math.min(48, width / 40)];
  const right = panel.hidden || sheet ? width : panel.offsetLeft;
  const bottom = sheet ? panel.offsetTop : height - legend.offsetHeight - 12;
  return { x: margin, y, width: right - 2 * margin, height: Math.max(80, bottom - y - 12) };
}
