// Sorting, search, paging and the open product. Every row is already in the page.
(() => {
  "use strict";
  const folded = [];
  addEventListener("beforeprint", () => {
    folded.push(...document.querySelectorAll("details.prints:not([open])"));
    for (const details of folded) details.open = true;
  });
  addEventListener("afterprint", () => {
    for (const details of folded.splice(0)) details.open = false;
  });

  const table = document.getElementById("families");
  if (!table) return;

  const FIRST_PAGE = 20;
  const FURTHER_PAGE = 100;
  const [search, count, more, tip, dialog] = ["search", "count", "more", "tip", "product"].map((id) =>
    document.getElementById(id),
  );
  const headings = [...table.tHead.rows[0].cells];
  const ranked = [...table.tBodies[0].rows];
  const collator = new Intl.Collator(undefined, { numeric: true });
  const fold = (text) => text.normalize("NFKD").replace(/[\p{Mn}'‘’`ʼ"“”]/gu, "").toLowerCase();
  const nameOf = (row) => row.querySelector(".name").textContent;
  const wordsOf = (row) => [...row.querySelectorAll(".name, .about, .tags")].map((x) => x.textContent);
  const searchable = new Map(ranked.map((row) => [row, fold(`${wordsOf(row).join(" ")} ${row.dataset.ids}`)]));
  let rows = ranked;
  let limit = FIRST_PAGE;
  // The link that opened the product, if it was opened from this page.
  let opener = null;

  function show() {
    const words = fold(search.value).split(/\s+/);
    const matching = rows.filter((row) => words.every((word) => searchable.get(row).includes(word)));
    const places = new Map(matching.map((row, place) => [row, place]));
    for (const row of rows) {
      row.hidden = !places.has(row);
      // Not hidden, so that they are printed.
      row.classList.toggle("later", places.get(row) >= limit);
    }
    more.hidden = matching.length <= limit;
    const shown = Math.min(limit, matching.length).toLocaleString("en");
    count.value = matching.length ? `${shown} of ${matching.length.toLocaleString("en")} shown` : "No product matches";
  }

  // Unknown values go last either way, and prices are compared only within a currency.
  function comparer(column, sign) {
    if (column === 0) return (a, b) => sign * collator.compare(nameOf(a), nameOf(b));
    return (a, b) => {
      const [x, y] = [a, b].map((row) => row.cells[column].dataset);
      return (
        (x.value === "") - (y.value === "") ||
        collator.compare(x.group ?? "", y.group ?? "") ||
        sign * (x.value - y.value)
      );
    };
  }

  function sortBy(heading) {
    const current = heading.getAttribute("aria-sort");
    const ascending = current ? current === "descending" : heading.cellIndex === 0;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    rows = [...ranked].sort(comparer(heading.cellIndex, ascending ? 1 : -1));
    table.tBodies[0].append(...rows);
    show();
  }

  const rowAt = (target) => (target?.startsWith("#p-") ? document.getElementById(target.slice(1)) : null);
  const linkedRow = (link) => link && rowAt(link.getAttribute("href") ?? link.getAttribute("xlink:href"));

  // The address says which product is open, so Back closes it and a link leads to it.
  function follow() {
    const row = rowAt(location.hash);
    if (!row) return dialog.close();
    const title = Object.assign(document.createElement("h2"), { id: "product-name", textContent: nameOf(row) });
    const parts = [".about", ".lines"].map((name) => row.querySelector(name).cloneNode(true));
    dialog.lastElementChild.replaceChildren(title, ...parts);
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
  }

  dialog.addEventListener("close", () => {
    if (dialog.open) return;
    const row = rowAt(location.hash);
    if (row && opener) return history.back(), opener.focus();
    if (row) {
      history.replaceState(null, "", location.href.split("#")[0]);
      search.value = "";
      limit = Math.max(limit, rows.indexOf(row) + 1);
      show();
    }
    (row?.querySelector(".name") ?? opener)?.focus();
  });
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  addEventListener("popstate", follow);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    const row = linkedRow(link);
    if (!row || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    tip.hidden = true;
    opener = link;
    history.pushState(null, "", `#${row.id}`);
    follow();
  });
  document.addEventListener("mouseover", (event) => {
    const row = event.target.closest("svg") && linkedRow(event.target.closest("a"));
    tip.hidden = !row;
    if (!row) return;
    tip.textContent = `${nameOf(row)} · ${row.querySelector("[data-label=Reviews]").textContent} reviews`;
    tip.style.left = `${Math.max(8, Math.min(event.clientX + 12, innerWidth - 300))}px`;
    tip.style.top = `${event.clientY + 16}px`;
  });
  for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
  search.addEventListener("input", () => {
    limit = FIRST_PAGE;
    show();
  });
  more.addEventListener("click", () => {
    const first = table.querySelector(".later .name");
    limit += FURTHER_PAGE;
    show();
    first.focus({ preventScroll: true });
  });
  show();
  follow();
})();
