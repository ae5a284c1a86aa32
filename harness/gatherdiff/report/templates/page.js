// Filters, links and copying. The page reads as well without any of it.
"use strict";
document.documentElement.classList.add("scripted");

addEventListener("DOMContentLoaded", () => {
  // Of each list, under a filter, until it is asked for all.
  const MOST_MATCHES = 100;
  const SNIPPET = 60;
  // What a search does not look in, or must not be changed.
  const UNMARKED = "noscript, .script, .report, .others, .bar, .strip, .grid";

  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const grouped = (number) => number.toLocaleString("en");
  const form = document.getElementById("filters");
  const notice = document.getElementById("notice");
  const output = document.querySelector("output");
  const lists = all(".list").map((element) => ({
    element,
    entries: all(".entry", element),
    counts: all(`[data-count="${element.id}"]`),
    more: element.querySelector(".more"),
    matching: [],
    whole: false,
  }));
  const entries = lists.flatMap((list) => list.entries);
  const cards = all(".card");
  const marked = new Set();
  let patterns = [];

  // Search

  function pattern(term, whole) {
    const text = term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
    const before = whole && /^\w/.test(term) ? "(?<!\\w)" : "";
    // A function's in-place form ends in an underscore.
    const after = whole && /\w$/.test(term) ? "_?(?!\\w)" : "";
    return new RegExp(before + text + after, "i");
  }

  // A word matches only as a whole, unless it is nowhere a whole word.
  function parsed(query) {
    return [...query.matchAll(/["“”]([^"“”]*)["“”]?|[^\s"“”]+/g)].flatMap(([word, phrase]) => {
      const term = (phrase ?? word).trim();
      const whole = pattern(term, true);
      if (!term) return [];
      const exists = phrase || entries.some((entry) => whole.test(entry.dataset.text));
      return exists ? whole : pattern(term, false);
    });
  }

  // A match may span several nodes of a highlighted program.
  function markIn(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) {
      if (!walker.currentNode.parentElement.closest(UNMARKED)) nodes.push(walker.currentNode);
    }
    const text = nodes.map((node) => node.data).join("");
    const any = new RegExp(patterns.map((each) => each.source).join("|"), "gi");
    const hits = [...text.matchAll(any)].reverse();
    let end = text.length;
    for (const node of nodes.reverse()) {
      const start = end - node.length;
      for (const hit of hits) {
        const from = Math.max(hit.index, start);
        const to = Math.min(hit.index + hit[0].length, end);
        if (from >= to) continue;
        const range = new Range();
        range.setStart(node, from - start);
        range.setEnd(node, to - start);
        range.surroundContents(document.createElement("mark"));
      }
      end = start;
    }
  }

  function snippet(text, wanted) {
    const { index } = wanted.exec(text);
    const start = text.lastIndexOf("\n", index) + 1;
    const end = `${text}\n`.indexOf("\n", index);
    const [from, to] = [Math.max(start, index - SNIPPET), Math.min(end, index + 2 * SNIPPET)];
    const element = document.createElement("code");
    element.className = "snippet";
    element.textContent = ` ${from > start ? "…" : ""}${text.slice(from, to)}${to < end ? "…" : ""} `;
    return element;
  }

  function unmark(entry) {
    if (!marked.delete(entry)) return;
    for (const each of all(".snippet", entry)) each.remove();
    for (const each of all("mark", entry)) each.replaceWith(each.textContent);
    entry.normalize();
  }

  // A closed entry shows the line that matches, if its heading does not.
  function mark(entry) {
    unmark(entry);
    if (!patterns.length) return;
    const about = entry.querySelector(".about");
    const unseen = patterns.find((each) => !each.test(about.parentElement.textContent));
    if (unseen?.test(entry.dataset.text)) about.append(snippet(entry.dataset.text, unseen));
    markIn(entry);
    marked.add(entry);
  }

  // Filters

  const wanted = () => [...new FormData(form)].filter(([, value]) => value.trim());

  function matches(entry, name, value) {
    if (name === "text") return patterns.every((each) => each.test(entry.dataset.text));
    if (name === "target") return entry.dataset.target === value;
    return entry.dataset[name]?.split(" ").includes(value);
  }

  function show(list) {
    const filtered = wanted().length > 0;
    const most = list.whole ? Infinity : filtered ? MOST_MATCHES : +list.element.dataset.most;
    const shown = new Set(list.matching.slice(0, most));
    for (const entry of list.entries) {
      entry.classList.toggle("extra", !shown.has(entry));
      shown.has(entry) ? mark(entry) : unmark(entry);
    }
    const count = grouped(list.matching.length);
    for (const each of list.counts) {
      each.textContent = count;
      each.closest("a")?.classList.toggle("empty", !list.matching.length);
    }
    list.element.hidden = !list.matching.length;
    list.more.hidden = list.matching.length <= most;
    list.more.textContent = `Show all ${count}`;
  }

  function filter() {
    const pairs = wanted();
    patterns = parsed(form.elements.text.value);
    for (const list of lists) {
      list.matching = list.entries.filter((each) => pairs.every((pair) => matches(each, ...pair)));
      list.whole = false;
      show(list);
    }
    const found = lists.flatMap((list) => list.matching);
    const count = grouped(found.filter((each) => each.matches(".card")).length);
    output.classList.toggle("note", !found.length);
    output.value = !pairs.length ? ""
      : found.length ? `${count} of ${grouped(cards.length)} findings and changes match.`
      : "Nothing matches. Change the filters, or clear them.";
  }

  // Links

  function address(id) {
    const pairs = wanted();
    if (!pairs.length) return `#${id ?? ""}`;
    return `#?${new URLSearchParams(id ? [...pairs, ["id", id]] : pairs)}`;
  }

  function say(complaints) {
    notice.textContent = complaints.join(" ");
    notice.hidden = !complaints.length;
  }

  // Returns a complaint for each value that this run does not have.
  function setFilters(query) {
    const complaints = all("[name]", form).flatMap((field) => {
      const value = query.get(field.name) ?? "";
      field.value = value;
      if (field.value === value || field.type === "search") return [];
      field.value = "";
      return `This run has no ${field.name} “${value}”, so that filter is left out.`;
    });
    filter();
    return complaints;
  }

  // The markup is the page's own, with all other text escaped.
  function fill(entry) {
    const deferred = entry.querySelector(":scope > noscript");
    if (!deferred) return;
    deferred.outerHTML = deferred.textContent;
    mark(entry);
  }

  function reveal(place) {
    const list = lists.find((each) => each.element.contains(place));
    const isEntry = place.matches(".entry");
    if (list && (isEntry ? !list.matching.includes(place) : !list.matching.length)) {
      setFilters(new URLSearchParams());
    }
    if (isEntry) {
      list.whole = place.matches(".extra");
      show(list);
      fill(place);
      place.open = true;
      place.classList.add("linked");
      place.querySelector("summary").focus({ preventScroll: true });
    }
    place.scrollIntoView();
  }

  function follow() {
    const hash = location.hash.slice(1);
    const query = new URLSearchParams(hash.startsWith("?") ? hash : `id=${hash}`);
    const complaints = setFilters(query);
    const id = query.get("id");
    const place = id && (document.getElementById(id)
      ?? cards.find((card) => card.dataset.ids.split(" ").includes(id)));
    if (id && !place) complaints.push(`This run has no finding or change “${id}”.`);
    say(complaints);
    document.querySelector(".linked")?.classList.remove("linked");
    if (place) reveal(place);
    else if (complaints.length) notice.scrollIntoView({ block: "nearest" });
    else if (hash) document.querySelector("main").scrollIntoView();
  }

  function remember() {
    filter();
    say([]);
    history.replaceState(null, "", address());
    // The bar stays on the screen, so the matches may be far above it.
    const main = document.querySelector("main");
    if (main.getBoundingClientRect().top < 0) main.scrollIntoView();
  }

  // Copying

  // A page that is served over plain HTTP has only the older way.
  function copiedBySelection(text, button) {
    const field = document.createElement("textarea");
    field.value = text;
    button.after(field);
    field.select();
    const done = document.execCommand("copy");
    field.remove();
    button.focus();
    return done;
  }

  // The button keeps its label and its size, or a second click would land on its neighbour.
  async function copy(button) {
    const source = button.closest(".source");
    const kind = button.dataset.copy;
    const text = kind === "link"
      ? new URL(address(source.id), location).href
      : source.querySelector(`.${kind}`).textContent;
    const status = button.parentElement.querySelector("[role=status]");
    let done = true;
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      done = copiedBySelection(text, button);
    }
    status.textContent = done ? `Copied the ${kind}` : "The browser does not allow copying";
    clearTimeout(status.timer);
    status.timer = setTimeout(() => (status.textContent = ""), 3000);
  }

  // Events

  function clicked(event) {
    const { target } = event;
    const link = target.closest("a[href^='#']");
    const entry = target.closest(".entry > summary")?.parentElement;
    if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      history.pushState(null, "", link.hash.startsWith("#?") ? link.hash : address(link.hash.slice(1)));
      follow();
    } else if (entry) {
      fill(entry);
      history.replaceState(null, "", address(entry.open ? null : entry.id));
    } else if (target.matches("[data-copy]")) {
      copy(target);
    } else if (target.matches(".more")) {
      const list = lists.find((each) => each.more === target);
      const next = list.matching.find((each) => each.matches(".extra"));
      list.whole = true;
      show(list);
      next.querySelector("summary").focus();
    }
  }

  for (const list of lists) list.matching = list.entries;
  form.addEventListener("input", remember);
  form.addEventListener("reset", () => setTimeout(remember));
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", follow);
  addEventListener("toggle", ({ target }) => fill(target), true);
  addEventListener("click", clicked);
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, select")) {
      event.preventDefault();
      form.elements.text.focus();
    }
  });
  // What a link leads to must not end up under the bar.
  const controls = document.getElementById("controls");
  const measure = () => document.body.style.setProperty("--bar", `${controls.offsetHeight}px`);
  new ResizeObserver(measure).observe(controls);
  measure();
  if (location.hash) follow();
});
