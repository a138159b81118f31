"use strict";

function setUpControls(form) {
  const list = document.getElementById("list");
  const rows = [...list.children].map((element) => {
    const data = { ...element.dataset };
    const text = [data.title, data.keywords, data.platform, data.kind].join(" ").toLowerCase();
    return { element, data, text };
  });
  const facets = ["platform", "priority", "kind", "status"];
  for (const facet of facets) {
    const values = facet === "priority" ? ["high", "medium", "low"] : [...new Set(rows.map((row) => row.data[facet]))].sort();
    for (const value of values) form.elements[facet].add(new Option(value));
  }

  function filterRows() {
    const terms = form.elements.query.value.toLowerCase().split(/\s+/);
    const activeFacets = facets.map((facet) => [facet, form.elements[facet].value]).filter(([, value]) => value);
    if (form.elements.novel.checked) activeFacets.push(["novel", "1"]);
    let matchCount = 0;
    for (const { element, data, text } of rows) {
      const isMatch = terms.every((term) => text.includes(term)) && activeFacets.every(([facet, value]) => data[facet] === value);
      element.hidden = !isMatch;
      matchCount += isMatch;
    }
    form.elements["match-count"].value = `${matchCount.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
    document.getElementById("no-match").hidden = matchCount > 0;
  }

  let order = "rank";
  function sortRows() {
    if (order === form.elements.order.value) return;
    order = form.elements.order.value;
    const key = order.replace("-", "");
    const sign = key === order ? 1 : -1;
    const compareValues = key === "title" ? new Intl.Collator("en").compare : (left, right) => left - right;
    rows.sort((left, right) => sign * compareValues(left.data[key], right.data[key]) || left.data.rank - right.data.rank);
    list.replaceChildren(...rows.map((row) => row.element));
  }

  function updateList() {
    sortRows();
    filterRows();
  }

  form.addEventListener("input", () => {
    updateList();
    // The controls stay in view while the list scrolls, so the first match may be above the viewport.
    if (form.parentElement.getBoundingClientRect().top < 0) form.parentElement.scrollIntoView();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  // The fields still have their previous values when this event fires.
  form.addEventListener("reset", () => setTimeout(() => (updateList(), form.elements.query.focus())));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input[type=search]")) return;
    event.preventDefault();
    form.elements.query.focus();
  });
  form.hidden = false;
  updateList();
}

async function copyToClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // navigator.clipboard may be unavailable on file: URLs and without TLS.
    const handleCopy = (event) => (event.clipboardData.setData("text/plain", text), event.preventDefault());
    document.addEventListener("copy", handleCopy);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", handleCopy);
    return isCopied;
  }
}

document.addEventListener("click", async ({ target: button }) => {
  if (!button.dataset.copy) return;
  const isCopied = await copyToClipboard(button.closest(".finding").querySelector(button.dataset.copy).textContent);
  button.dataset.label ??= button.textContent;
  button.textContent = isCopied ? "Copied" : "Could not copy";
  document.getElementById("live-region").textContent = button.textContent;
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
});

function openLinkedFinding() {
  const target = document.getElementById(location.hash.slice(1));
  const finding = target?.closest(".finding");
  if (!finding) return;
  finding.hidden = false;
  finding.open = target.open = true;
  finding.scrollIntoView();
}

const controls = document.getElementById("controls");
if (controls) setUpControls(controls);
addEventListener("hashchange", openLinkedFinding);
openLinkedFinding();
