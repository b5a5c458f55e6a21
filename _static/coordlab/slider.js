// A slider that starts nowhere, the box beside it, and what the chosen number would pay.
addEventListener("lab:page", () => {
  const slider = document.querySelector(".slider");
  if (!slider) return;
  const THUMB = 24;
  const SWIPE = 8; // pixels that tell a swipe from a tap
  const { marks, payoffs, middles } = JSON.parse(slider.dataset.grid ?? "{}");
  const [line, box] = slider.querySelectorAll("input");
  const [lowest, highest] = [Number(line.min), Number(line.max)];
  const language = document.documentElement.lang;
  const points = new Intl.NumberFormat(language, { maximumFractionDigits: 4, signDisplay: "negative" });
  const comma = points.format(0.5).includes(",");
  let gesture = null;

  // The server has the last word on what a text means. This only feeds the preview.
  function typed() {
    const text = box.value.replace(/[\s']/g, "").replace("−", "-");
    const grouped = /^-?[1-9]\d{0,2}([.,]\d{3})+$/.test(text) ? [text.replace(/[.,]/g, "")] : [];
    const readings = [text.replace(",", "."), ...grouped].filter(Boolean).map(Number);
    const isStep = (steps) => !("inSteps" in box.dataset) || Math.abs(steps - Math.round(steps)) < 1e-9;
    const legal = readings.filter((n) => n >= lowest && n <= highest && isStep((n - lowest) / line.step));
    return legal.length === 1 ? legal[0] : null;
  }

  // Between two marks a payoff is a line or a parabola, which three of its values fix.
  function pays(column, choice) {
    const upper = Math.max(1, marks.findIndex((mark) => mark >= choice));
    const share = (choice - marks[upper - 1]) / (marks[upper] - marks[upper - 1]);
    const [left, right] = payoffs[column].slice(upper - 1);
    return left + share * (right - left) + 4 * share * (1 - share) * (middles[column][upper - 1] - (left + right) / 2);
  }

  function preview() {
    const choice = typed();
    line.classList.toggle("untouched", choice === null);
    if (choice !== null) line.value = choice;
    slider.querySelectorAll(".preview").forEach((cell, column) => {
      cell.textContent = choice === null ? "?" : points.format(pays(column, choice)).replace("-", "−");
    });
  }

  function takeFromLine() {
    box.value = comma ? line.value.replace(".", ",") : line.value;
    preview();
  }

  function takeFromPointer({ clientX }) {
    const { left, width } = line.getBoundingClientRect();
    line.value = lowest + ((highest - lowest) * (clientX - left - THUMB / 2)) / (width - THUMB);
    takeFromLine();
  }

  // A browser moves the thumb as soon as a finger lands, though the finger may only mean to scroll.
  // So a pointer sets the value here, once it has tapped or moved along the line.
  line.addEventListener("pointerdown", (event) => {
    gesture = { x: event.clientX, y: event.clientY, drags: event.pointerType === "mouse" };
    if (gesture.drags) takeFromPointer(event);
  });
  line.addEventListener("pointermove", (event) => {
    if (!gesture || gesture.over) return;
    const [across, down] = [Math.abs(event.clientX - gesture.x), Math.abs(event.clientY - gesture.y)];
    gesture.over = !gesture.drags && down > SWIPE && down > across;
    gesture.drags ||= !gesture.over && across > SWIPE;
    if (gesture.drags) takeFromPointer(event);
  });
  line.addEventListener("pointerup", (event) => gesture && !gesture.over && takeFromPointer(event));
  line.addEventListener("pointercancel", () => gesture && (gesture.over = true));
  for (const type of ["mouseup", "touchend", "touchcancel", "keydown"]) {
    line.addEventListener(type, () => (gesture = null));
  }
  line.addEventListener("input", () => (gesture ? preview() : takeFromLine()));
  // At either end a key changes nothing, and so fires no input event.
  line.addEventListener("keyup", ({ key }) => /^(Arrow|Home|End|Page)/.test(key) && takeFromLine());
  box.addEventListener("input", preview);
  preview();
});
