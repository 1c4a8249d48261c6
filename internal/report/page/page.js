"use strict";

for (const audit of document.querySelectorAll(".audit")) {
  const filters = /** @type {HTMLElement} */ (audit.querySelector(".filters"));
  const count = /** @type {HTMLOutputElement} */ (filters.querySelector("output"));
  const groups = /** @type {NodeListOf<HTMLElement>} */ (audit.querySelectorAll(".cases ul"));
  /** @type {(name: string) => string} */
  const chosen = (name) => /** @type {HTMLInputElement} */ (filters.querySelector(`[name=${name}]`)).value;

  const apply = () => {
    const words = chosen("words").toLowerCase().split(/\s+/);
    const outcome = chosen("outcome");
    const group = chosen("group");
    let shown = 0;
    let all = 0;
    for (const list of groups) {
      const before = shown;
      for (const row of list.querySelectorAll("li")) {
        const text = (row.textContent ?? "").toLowerCase();
        const matches =
          (outcome === "" || (row.dataset.is ?? "").split(" ").includes(outcome)) &&
          (group === "" || row.querySelector(".tag")?.textContent === group) &&
          words.every((word) => text.includes(word));
        row.hidden = !matches;
        shown += Number(matches);
        all++;
      }
      list.hidden = shown === before;
    }
    count.value = `${shown} of ${all} cases`;
  };
  filters.addEventListener("input", apply);
  filters.hidden = false;
}

// The newest dates are on the right.
for (const grid of document.querySelectorAll(".tall")) grid.scrollLeft = grid.scrollWidth;

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
