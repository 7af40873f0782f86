const PAGE_ROWS = 15;

async function showListing(listing) {
  const { columns, more } = await unpack(listing);
  const [search, body, status] = ["input", "tbody", "output"].map((tag) => listing.querySelector(tag));
  const [back, forward] = listing.querySelectorAll(".pager button");
  const headers = [...listing.querySelectorAll("th[data-column]")];
  const all = columns.value.map((_, at) => at);
  const searched = ["id", "row", "address", "district", "flags"].filter((name) => columns[name]);
  let texts, found = all, start = 0;

  function text(name, at) {
    const value = columns[name][at];
    if (name === "flags") return value.replace(/:[^;]*/g, "");
    if (value === null || typeof value === "string" || name === "row") return value ?? "–";
    return name === "change" ? `${written(100 * value, 1, "exceptZero")}%` : written(value, more.decimals);
  }

  function command(at) {
    const quoted = (id) => (/^[\w.\/-]+$/.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`);
    const which = columns.row ? `--row ${columns.row[at]}` : `--id=${quoted(columns.id[at])}`;
    return `${listing.dataset.command} ${which} -o house.html`;
  }

  function addRow(at) {
    const row = body.insertRow();
    for (const header of headers) {
      const name = header.dataset.column;
      const title = name === "flags" ? columns.flags[at] : "";
      Object.assign(row.insertCell(), { className: header.className, textContent: text(name, at), title });
    }
    const cell = Object.assign(row.insertCell(), { className: "screen-only" });
    if (columns.value[at] === null) return;
    const button = cell.appendChild(document.createElement("button"));
    button.textContent = "Evidence";
    button.onclick = () => {
      const how = listing.querySelector("code");
      how.textContent = command(at);
      getSelection().selectAllChildren(how);
      how.scrollIntoView({ block: "nearest" });
    };
  }

  function show() {
    body.replaceChildren();
    found.slice(start, start + PAGE_ROWS).forEach(addRow);
    const end = Math.min(start + PAGE_ROWS, found.length);
    status.value = found.length ? `${written(start + 1)} to ${written(end)} of ${written(found.length)}` : "None matches";
    [back.disabled, forward.disabled] = [start === 0, end === found.length];
  }

  function filter() {
    const words = wordsOf(search);
    texts ??= columns.value.map((_, at) => searched.map((name) => columns[name][at] ?? "").join(" ").toLowerCase());
    found = all.filter((at) => words.every((word) => texts[at].includes(word)));
    start = 0;
    show();
  }

  const alphabetic = new Intl.Collator("en", { numeric: true }).compare;
  makeSortable(headers, (column, sign) => {
    const values = columns[headers[column].dataset.column];
    const blank = (at) => values[at] === null || values[at] === "";
    const order = (a, b) => (typeof a === "string" ? alphabetic(a, b) : a - b);
    all.sort((a, b) => blank(a) - blank(b) || sign * order(values[a], values[b]) || a - b);
    filter();
  });
  search.oninput = filter;
  back.onclick = () => show((start -= PAGE_ROWS));
  forward.onclick = () => show((start += PAGE_ROWS));
  search.value ? filter() : show();
}

document.querySelectorAll(".listing").forEach(showListing);
