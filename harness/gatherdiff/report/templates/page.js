// Filters, links and copying. The page reads as well without any of it.
"use strict";
document.documentElement.classList.add("scripted");

addEventListener("DOMContentLoaded", () => {
  const form = document.getElementById("filters");
  if (!form) return;
  const cards = [...document.querySelectorAll(".card")];
  const lists = [...document.querySelectorAll(".list")];
  const tables = [...document.querySelectorAll("#matrix, #support")];
  const tablesHome = tables.at(-1).nextElementSibling;
  const texts = new Map();

  // The markup is the page's own, with all other text escaped.
  function fill(card) {
    const deferred = card.querySelector(":scope > noscript");
    if (deferred) deferred.outerHTML = deferred.textContent;
  }

  function textOf(card) {
    if (!texts.has(card)) {
      fill(card);
      const parts = card.querySelectorAll("summary, .program, .sides, h4, .script, p");
      texts.set(card, [...parts].map((part) => part.textContent).join(" ").toLowerCase());
    }
    return texts.get(card);
  }

  function matches(card, name, value) {
    if (name === "operation") return card.dataset.operation.split(" ").includes(value);
    if (name !== "text") return card.dataset[name] === value;
    return value.toLowerCase().split(" ").every((word) => textOf(card).includes(word));
  }

  function filter() {
    const wanted = [...new FormData(form)].filter(([, value]) => value);
    for (const card of cards) card.hidden = !wanted.every((pair) => matches(card, ...pair));
    for (const list of lists) list.hidden = !list.querySelector(".card:not([hidden])");
    document.body.classList.toggle("filtered", wanted.length > 0);
    // What matches stays together, so the tables move below it.
    (wanted.length ? document.getElementById("untested") : tablesHome).before(...tables);
    const shown = cards.filter((card) => !card.hidden).length;
    form.querySelector("output").value = wanted.length ? `${shown} of ${cards.length}` : "";
    return wanted;
  }

  function setFilters(query) {
    for (const field of form.querySelectorAll("[name]")) field.value = query.get(field.name) ?? "";
    filter();
  }

  function follow() {
    if (location.hash.startsWith("#?")) {
      setFilters(new URLSearchParams(location.hash.slice(2)));
      form.scrollIntoView();
      form.focus();
      return;
    }
    const place = document.getElementById(location.hash.slice(1));
    if (!place || place.closest("[hidden]")) setFilters(new URLSearchParams());
    if (place?.matches(".card")) {
      place.parentElement.classList.add("all");
      fill(place);
      place.open = true;
      place.querySelector("summary").focus();
    }
    place?.scrollIntoView();
  }

  async function copy(button) {
    const source = button.closest(".card").querySelector(`.${button.dataset.copy}`);
    const label = (button.dataset.label ??= button.textContent);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      source.parentElement.open = true;
      getSelection().selectAllChildren(source);
      button.textContent = "Selected: now copy it";
    }
    setTimeout(() => (button.textContent = label), 2000);
  }

  function remember() {
    const wanted = filter();
    history.replaceState(null, "", wanted.length ? `#?${new URLSearchParams(wanted)}` : "#");
  }

  form.addEventListener("input", remember);
  form.addEventListener("reset", () => setTimeout(remember));
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", follow);
  addEventListener("toggle", ({ target }) => fill(target), true);
  addEventListener("click", ({ target }) => {
    if (target.matches("[data-copy]")) copy(target);
    if (target.matches(".more")) {
      target.parentElement.classList.add("all");
      target.parentElement.querySelector(".card:nth-of-type(11) > summary").focus();
    }
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, select")) {
      event.preventDefault();
      form.elements.text.focus();
    }
  });
  if (location.hash) follow();
});
