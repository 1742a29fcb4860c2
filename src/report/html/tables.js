// Gives each table a box to filter its rows by, and makes its headings sort it.
// It only moves and hides rows, and never turns text into markup.

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Shows only the rows that have every word of the query.
 * @param {HTMLTableSectionElement} body
 * @param {string} query
 * @returns {number} how many rows are shown
 */
function filterRows(body, query) {
  const words = query.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const row of Array.from(body.rows)) {
    const text = row.textContent.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
    shown += row.hidden ? 0 : 1;
  }
  return shown;
}

/**
 * Sorts by a column, and in the other direction if it is sorted by that already.
 * @param {HTMLTableSectionElement} body
 * @param {HTMLTableCellElement} heading
 * @param {HTMLTableCellElement[]} headings
 */
function sortRows(body, heading, headings) {
  const isAscending = heading.ariaSort !== "ascending";
  for (const other of headings) {
    other.ariaSort = null;
  }
  heading.ariaSort = isAscending ? "ascending" : "descending";

  const keyed = Array.from(body.rows, (row) => ({
    row,
    key: row.cells[heading.cellIndex].textContent,
  }));
  keyed.sort((a, b) => collator.compare(a.key, b.key) * (isAscending ? 1 : -1));
  body.replaceChildren();
  for (const { row } of keyed) {
    body.append(row);
  }
}

/**
 * @param {Element} place the element that the box goes above
 * @param {HTMLTableSectionElement} body
 */
function addFilter(place, body) {
  const input = document.createElement("input");
  input.type = "search";
  input.placeholder = "Filter by any words";
  input.ariaLabel = input.placeholder;
  const status = document.createElement("output");
  input.addEventListener("input", () => {
    const shown = filterRows(body, input.value);
    const total = body.rows.length;
    status.value = input.value
      ? `${shown} of ${total} rows have "${input.value}"`
      : "";
  });
  place.before(input, status);
}

/**
 * @param {HTMLTableCellElement[]} headings
 * @param {HTMLTableSectionElement} body
 */
function addSorting(headings, body) {
  for (const heading of headings) {
    const button = document.createElement("button");
    button.textContent = heading.textContent;
    button.addEventListener("click", () => sortRows(body, heading, headings));
    heading.replaceChildren(button);
  }
}

for (const rows of document.querySelectorAll(".rows")) {
  const body = rows.querySelector("tbody");
  if (body) {
    addFilter(rows, body);
    addSorting(Array.from(rows.querySelectorAll("th")), body);
  }
}
