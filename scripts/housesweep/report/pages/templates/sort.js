function makeSortable(headers, sort) {
  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      sort(column, sign);
    });
  });
}

// A cell without a number goes last, whichever way the column is sorted.
function compare(a, b, sign) {
  if (a.dataset.value === undefined) {
    return sign * a.textContent.trim().localeCompare(b.textContent.trim(), "en", { numeric: true });
  }
  const [x, y] = [a, b].map((cell) => parseFloat(cell.dataset.value));
  return isNaN(x) - isNaN(y) || sign * (x - y) || 0;
}

for (const table of document.querySelectorAll("table.sortable")) {
  const body = table.tBodies[0];
  makeSortable([...table.tHead.rows[table.tHead.rows.length - 1].cells], (column, sign) =>
    body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column], sign))),
  );
}
