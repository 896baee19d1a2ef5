// <footfall-recommendations>: a list of recommended products. Catalogue text is only ever set as text.
(() => {
  "use strict";
  const TAG = "footfall-recommendations";
  if (customElements.get(TAG)) return;

  const STORAGE_KEY = "footfall";
  const EVENTS_KEPT = 50;
  const LONGEST_EVENT = 1000;
  const SESSION_GAP_MS = 30 * 60 * 1000;
  const TIMEOUT_MS = 3000;
  const script = document.currentScript;
  const widgets = new Set();

  // The visit. With consent it lives in this tab's storage; without, only the current page is known.

  let consented = false;
  let page = null;
  let unsaved = []; // this page's events, in case consent arrives while it is open

  const isEvent = (event) => typeof event === "string" && event !== "" && event.length <= LONGEST_EVENT;

  function saved() {
    try {
      const { events, at } = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
      return Date.now() - at < SESSION_GAP_MS ? events.filter(isEvent) : [];
    } catch {
      return [];
    }
  }

  function save() {
    if (!consented || !unsaved.length) return;
    try {
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ events: recentEvents(), at: Date.now() }));
      unsaved = [];
    } catch {} // storage is full or blocked, and this page's events stay in memory
  }

  function forget() {
    unsaved = isEvent(page) ? [page] : [];
    try {
      sessionStorage.removeItem(STORAGE_KEY);
    } catch {}
  }

  function recentEvents() {
    const events = consented ? [...saved(), ...unsaved].slice(-EVENTS_KEPT) : [];
    return events.length ? events : [page].filter(isEvent);
  }

  function record(event) {
    if (isEvent(event)) unsaved.push(event);
    save();
  }

  function arrive(at) {
    if (page !== null && !consented) unsaved = [];
    page = at;
    record(at);
  }

  function tell({ consent, event, forget: forgetting }) {
    if (consent !== undefined) consented = consent === true && !navigator.globalPrivacyControl;
    if (forgetting || (consent !== undefined && !consented)) forget();
    record(typeof event === "number" ? String(event) : event);
    for (const widget of widgets) widget.refresh();
  }

  // The element.

  const styles = new CSSStyleSheet();
  styles.replaceSync(`
    :host { display: block }
    :host([hidden]), [hidden] { display: none }
    [role=heading] { margin-block: 0 .75em; font-size: 1.15em; font-weight: 650 }
    ul { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(var(--footfall-width, 9rem), 100%), 1fr));
      gap: var(--footfall-gap, .75rem); margin: 0; padding: 0; list-style: none }
    li { position: relative; display: flex; flex-direction: column; gap: .35em; padding: .75em;
      box-sizing: border-box; max-width: calc(2 * var(--footfall-width, 9rem)); overflow-wrap: anywhere;
      border: var(--footfall-border, 1px solid color-mix(in srgb, currentColor 18%, transparent));
      border-radius: var(--footfall-radius, .6rem); background: var(--footfall-background, none) }
    li:has(a:hover) { border-color: var(--footfall-accent, currentColor) }
    li:has(a:focus-visible) { outline: 2px solid var(--footfall-accent, currentColor); outline-offset: 2px }
    img { width: 100%; aspect-ratio: 1; object-fit: contain; border-radius: calc(var(--footfall-radius, .6rem) / 2) }
    [part=title] { color: inherit; font-size: .95em; font-weight: 550; line-height: 1.3; text-decoration: none }
    a:hover { text-decoration: underline }
    a::after { content: ""; position: absolute; inset: 0 }
    li:has(a) a { outline: none }
    [part=price] { color: var(--footfall-accent, inherit); font-variant-numeric: tabular-nums }
    [part=price]:last-child { margin-top: auto }
    [part=reason] { font-size: .8em; line-height: 1.35; opacity: .8 }
    [part=reason]::first-letter { text-transform: uppercase }
  `);

  function make(tag, part, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.setAttribute("part", part);
    element.append(...children.filter(Boolean));
    return element;
  }

  function webAddress(text) {
    try {
      const url = new URL(text, document.baseURI);
      // Feeds tag their links for advertisers, and the shop's analytics would credit each click here to those.
      url.search = url.search.slice(1).split("&").filter((pair) => !pair.startsWith("utm_")).join("&");
      return text && /^https?:$/.test(url.protocol) ? url.href : null;
    } catch {
      return null;
    }
  }

  function priceText(price, currency) {
    const style = currency ? { style: "currency", currency } : { minimumFractionDigits: 2 };
    try {
      return price.toLocaleString(document.documentElement.lang || undefined, style);
    } catch {
      return price.toFixed(2);
    }
  }

  function budgetField(text) {
    if (!text) return {};
    const [, amount, unit = ""] = text.toLowerCase().match(/^\s*([\d.]+)\s*(steps?|s|ms|us|µs)?\s*$/) ?? [];
    if (!amount) throw new Error(`A budget is a time or a count, such as 2ms or 100steps, not "${text}".`);
    if (unit.startsWith("step")) return { budget_steps: Number(amount) };
    return { budget_ms: amount * ({ s: 1000, us: 0.001, µs: 0.001 }[unit] ?? 1) };
  }

  class Recommendations extends HTMLElement {
    static observedAttributes = "page k category exclude explain budget heading link currency server".split(" ");
    #section = make("section", "section", { hidden: true });
    #asking = new AbortController();
    #shown = "";

    constructor() {
      super();
      this.attachShadow({ mode: "open" }).append(this.#section);
      this.shadowRoot.adoptedStyleSheets = [styles];
    }

    connectedCallback() {
      widgets.add(this);
      this.attributeChangedCallback();
    }

    disconnectedCallback() {
      widgets.delete(this);
      this.#asking.abort();
    }

    attributeChangedCallback(name) {
      const at = this.getAttribute("page");
      if (!widgets.has(this)) return;
      if (name === "heading" || name === "link" || name === "currency") this.#shown = "";
      if (at === null || at === page || (name && name !== "page")) return void this.refresh();
      arrive(at);
      tell({});
    }

    async refresh() {
      this.#asking.abort();
      const { signal } = (this.#asking = new AbortController());
      await null; // changes made together lead to one request
      const quick = await this.#ask(this.getAttribute("budget"), signal);
      if (signal.aborted) return;
      this.#show(quick);
      const longer = this.getAttribute("refine"); // off by default: asking twice would deepen an overload
      if (!quick || quick.complete || !longer) return;

      // An answer is cut short when the server is busy, so pages do not all come back at the same moment.
      await new Promise((resume) => setTimeout(resume, 200 + 600 * Math.random()));
      const refined = await this.#ask(longer, signal);
      const inUse = this.#section.matches(":hover, :focus-within");
      if (refined?.complete && !signal.aborted && !inUse) this.#show(refined);
    }

    async #ask(budget, signal) {
      if (signal.aborted) return null;
      const product = /^category:/i.test(page) ? null : page?.replace(/^(view|cart|purchase):/i, "");
      const query = {
        events: recentEvents(),
        k: Number(this.getAttribute("k") || 4),
        category: this.getAttribute("category"),
        exclude: [product, ...(this.getAttribute("exclude") ?? "").split("|").map((id) => id.trim())].filter(isEvent),
        explain: this.hasAttribute("explain") && this.getAttribute("explain") !== "false",
      };
      const asking = new AbortController();
      signal.addEventListener("abort", () => asking.abort());
      setTimeout(() => asking.abort(), TIMEOUT_MS);
      try {
        const server = this.getAttribute("server")?.replace(/\/?$/, "/") ?? script.src;
        // A POST keeps the events out of any proxy's log, and as plain text it needs no preflight.
        const response = await fetch(new URL("recommend", new URL(server, document.baseURI)), {
          method: "POST",
          body: JSON.stringify({ ...query, ...budgetField(budget) }),
          credentials: "omit",
          referrerPolicy: "no-referrer",
          signal: asking.signal,
        });
        const reply = await response.json();
        if (!Array.isArray(reply.items)) throw new Error(reply.error);
        if (!reply.items.length && query.category) {
          console.warn(`footfall: the model has nothing to show in the category "${query.category}".`);
        } else if (reply.complete && query.events.length && reply.items.every(({ score }) => !score)) {
          console.warn(`footfall: these are just the popular products. Does the model know the page "${page}"?`);
        }
        return { ...reply, events: query.events };
      } catch (error) {
        const hint = error instanceof TypeError ? ` Is the server up, with --origin ${location.origin}?` : "";
        if (!signal.aborted) console.warn(`footfall: ${error.message}${hint}`);
        return null;
      }
    }

    #show(reply) {
      const items = reply?.items ?? [];
      const look = JSON.stringify(items.map(({ score, ...seen }) => seen));
      if (look !== this.#shown) {
        this.#shown = look;
        const title = this.getAttribute("heading") ?? "You may also like";
        const heading = title && make("div", "heading", { role: "heading", ariaLevel: "2" }, title);
        const list = make("ul", "list", { role: "list" }, ...items.map((item) => this.#card(item)));
        this.#section.replaceChildren(...[heading, list].filter(Boolean));
        Object.assign(this.#section, { hidden: !items.length, ariaLabel: title || "Recommendations" });
      }
      this.dispatchEvent(new CustomEvent("footfall:answer", { detail: reply, bubbles: true }));
    }

    #card({ item_id, title, url, image, price, reasons = [] }) {
      const href = webAddress(this.getAttribute("link")?.replaceAll("{item_id}", encodeURIComponent(item_id)) ?? url);
      const src = webAddress(image);
      const hideImage = ({ target }) => (target.hidden = true);
      return make(
        "li",
        "card",
        {},
        src && make("img", "image", { alt: "", loading: "lazy", referrerPolicy: "no-referrer", onerror: hideImage, src }),
        href ? make("a", "title", { href }, title) : make("span", "title", {}, title),
        price !== undefined && make("span", "price", {}, priceText(price, this.getAttribute("currency"))),
        reasons[0] && make("span", "reason", {}, reasons[0]),
      );
    }
  }

  // The page. It speaks through `(window.footfall ||= []).push({...})`, which is harmless if this file never loads.

  const { consent, ...attributes } = script?.dataset ?? {};
  const queued = Array.isArray(window.footfall) ? window.footfall : [];
  window.footfall = { push: (...messages) => messages.forEach(tell) };
  if (navigator.globalPrivacyControl) forget();
  if (consent !== undefined) tell({ consent: consent === "true" });
  window.footfall.push(...queued);

  for (const [type, selector] of [["click", "[data-footfall]:not(form)"], ["submit", "form[data-footfall]"]]) {
    const track = ({ target }) => {
      const marked = target.closest?.(selector);
      if (marked) tell({ event: marked.dataset.footfall });
    };
    document.addEventListener(type, track, true);
  }
  // The Back button can bring a page back without running its scripts again.
  addEventListener("pageshow", ({ persisted }) => persisted && tell({ event: page }));

  customElements.define(TAG, Recommendations);
  if (attributes.page !== undefined && document.body?.contains(script)) {
    const widget = document.createElement(TAG);
    for (const [name, value] of Object.entries(attributes)) widget.setAttribute(name, value);
    script.after(widget);
  } else if (attributes.page !== undefined && attributes.page !== page) {
    arrive(attributes.page);
  }
})();
