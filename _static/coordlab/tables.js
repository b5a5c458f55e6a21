// Fits tables to a narrow screen, so that every column is in view and the text stays readable.
(() => {
  const READABLE_PX = 13;
  const SMALLEST_PX = 9;
  const LONG_WORD = /[\p{L}\p{M}_]\S{7,}/u;

  function fit(table) {
    const fits = () => table.offsetWidth <= table.parentElement.clientWidth;
    table.classList.remove("broken-words", "turned-headings");
    table.style.fontSize = "";
    const usual = parseFloat(getComputedStyle(table).fontSize);

    function fitsWhenShrunkTo(smallest) {
      table.style.fontSize = "";
      for (let size = usual - 0.5; !fits() && size >= smallest; size -= 0.5) table.style.fontSize = `${size}px`;
      return fits();
    }

    if (fitsWhenShrunkTo(READABLE_PX)) return;
    // Only cells with words may break anywhere. A number that is split in two would be misread.
    for (const cell of table.querySelectorAll("th, td")) cell.classList.toggle("long-word", LONG_WORD.test(cell.textContent));
    table.classList.add("broken-words");
    if (fitsWhenShrunkTo(READABLE_PX)) return;
    table.classList.add("turned-headings");
    if (fitsWhenShrunkTo(SMALLEST_PX) || !table.matches(".scroll > *")) return;
    // It is too wide whatever we do. So it stays readable, and scrolls sideways, also by keyboard.
    table.classList.remove("turned-headings");
    table.style.fontSize = `${READABLE_PX}px`;
    table.parentElement.tabIndex = 0;
  }

  const fitAll = () => document.querySelectorAll(".scroll > table, table.result").forEach(fit);
  for (const type of ["lab:page", "resize", "toggle"]) addEventListener(type, fitAll, true);
})();
