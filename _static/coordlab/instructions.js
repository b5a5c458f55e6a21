// Shows a researcher's instructions one page at a time. Without this script, all pages show at once.
addEventListener("lab:page", () => {
  const book = document.querySelector("#form > .leaves");
  const leaves = [...(book?.querySelectorAll(":scope > .leaf") ?? [])];
  if (leaves.length < 2 || book.classList.contains("paged")) return;

  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const back = make("button", { type: "button", className: "quiet", textContent: book.dataset.back });
  const place = make("span", { className: "small" });
  const turning = make("div", { className: "actions turning" });
  const next = document.querySelector("#form > .otree-btn-next");
  const lastLabel = next.textContent;
  turning.append(back, next, place);
  book.parentNode.append(turning);
  book.classList.add("paged");
  let open = 0;

  function show(index) {
    open = index;
    const isLast = open === leaves.length - 1;
    leaves.forEach((leaf, each) => leaf.classList.toggle("open", each === open));
    book.classList.toggle("at-start", open === 0);
    book.classList.toggle("at-end", isLast);
    back.hidden = open === 0;
    next.textContent = isLast ? lastLabel : book.dataset.next;
    place.textContent = book.dataset.place.replace("#1", open + 1).replace("#2", leaves.length);
    dispatchEvent(new Event("resize")); // a table can be fitted to the screen only while it shows
  }

  function turn(step) {
    show(open + step);
    leaves[open].tabIndex = -1;
    leaves[open].focus({ preventScroll: true }); // so that a screen reader starts there
    scrollTo(0, 0);
  }

  back.addEventListener("click", () => turn(-1));
  next.addEventListener("click", (event) => {
    const isLast = open === leaves.length - 1;
    const isDoubleClick = event.detail > 1; // it would skip a page
    if (!isLast || isDoubleClick) event.preventDefault();
    if (!isLast && !isDoubleClick) turn(1);
  });
  const wrongAnswer = document.querySelector("#form [aria-invalid]");
  show(wrongAnswer ? leaves.length - 1 : 0);
  wrongAnswer?.focus();
});
