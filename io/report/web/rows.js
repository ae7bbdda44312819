// A long list of which only the rows near the view are in the document.

class VisibleRows {
  // `view` is the element that scrolls, or the window.
  constructor(container, view) {
    this.container = container;
    this.view = view;
    this.set([]);
    view.addEventListener("scroll", () => this.update(), { passive: true });
  }

  // Each row has a `height`, and a function `make` that gives its element. A short list is made
  // whole, so that it can be searched and printed.
  set(rows, isShort = false) {
    this.rows = rows;
    this.isShort = isShort;
    this.made = new Map();
    let top = 0;
    for (const row of rows) {
      row.top = top;
      top += row.height;
    }
    this.container.replaceChildren();
    this.container.style.height = `${top}px`;
    this.update();
  }

  // The first row that ends below this height, or the number of rows.
  indexAt(y) {
    let low = 0;
    for (let high = this.rows.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.rows[middle].top + this.rows[middle].height > y) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  // The row's element, which is put in its place among the others so that Tab visits them in order.
  elementOf(index) {
    if (!this.made.has(index)) {
      const made = this.rows[index].make();
      made.style.top = `${this.rows[index].top}px`;
      const next = Math.min(...[...this.made.keys()].filter((other) => other > index));
      this.container.insertBefore(made, this.made.get(next) ?? null);
      this.made.set(index, made);
    }
    return this.made.get(index);
  }

  update() {
    const viewTop = this.view === window ? 0 : this.view.getBoundingClientRect().top;
    const height = this.view === window ? innerHeight : this.view.clientHeight;
    const top = viewTop - this.container.getBoundingClientRect().top;
    const first = this.isShort ? 0 : Math.max(this.indexAt(top - height / 2) - 2, 0);
    const end = this.isShort ? Infinity : this.indexAt(top + 1.5 * height) + 2;
    for (const [index, made] of this.made)
      if ((index < first || index >= end) && !made.contains(document.activeElement)) {
        // This ends the loading of pictures that were scrolled past.
        for (const image of made.querySelectorAll("img")) image.removeAttribute("src");
        made.remove();
        this.made.delete(index);
      }
    for (let index = first; index < Math.min(end, this.rows.length); index++) this.elementOf(index);
  }
}
