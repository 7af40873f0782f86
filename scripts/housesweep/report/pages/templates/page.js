async function unpack(element) {
  const bytes = Uint8Array.from(atob(element.dataset.packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function written(number, decimals = 0, signDisplay = "negative") {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return number.toLocaleString("en", { ...digits, signDisplay }).replace("-", "−");
}

const wordsOf = (input) => input.value.toLowerCase().split(/\s+/).filter(Boolean);

for (const input of document.querySelectorAll("input.filter")) {
  const rows = [...input.closest("section").querySelector("tbody").rows];
  input.oninput = () => {
    for (const row of rows) {
      const text = row.querySelector(".text").textContent.toLowerCase();
      row.hidden = !wordsOf(input).every((word) => text.includes(word));
    }
    input.nextElementSibling.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
}

// Nobody can open a glossary once it is printed.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((part) => (part.open = true));
});
addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)));

const contents = document.querySelector("nav");
const inView = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      contents.querySelector("[aria-current]")?.removeAttribute("aria-current");
      const link = contents.querySelector(`[href="#${target.id}"]`);
      link.setAttribute("aria-current", "true");
      contents.scrollLeft = link.offsetLeft - (contents.clientWidth - link.offsetWidth) / 2;
    }
  },
  { rootMargin: "-20% 0px -79% 0px" },
);
document.querySelectorAll("main > section").forEach((section) => inView.observe(section));
