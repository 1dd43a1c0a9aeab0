// Every step is already on the page. This script only chooses which one is shown.
const sections = [...document.querySelectorAll("section")];

function show(section, wanted) {
  const steps = section.querySelectorAll(".step");
  const number = Math.min(Math.max(wanted, 1), steps.length);
  steps.forEach((step, i) => step.classList.toggle("shown", i + 1 === number));
  section.querySelector("input").value = number;
  section.querySelector("output").value = `${number} of ${steps.length}`;
  section.querySelector(".back").setAttribute("aria-disabled", number === 1);
  section.querySelector(".next").setAttribute("aria-disabled", number === steps.length);
  scrollToValues(steps[number - 1].querySelector(".listing"));
}

function move(section, by) {
  show(section, section.querySelector("input").valueAsNumber + by);
}

// A long function is scrolled until its last marked line shows, but never past its first one.
function scrollToValues(listing) {
  const marked = [...listing.querySelectorAll(".lit")];
  if (marked.length === 0) return;
  const last = marked.at(-1);
  const needed = last.offsetTop + last.offsetHeight + 24 - listing.clientHeight;
  listing.scrollTop = Math.min(needed, marked[0].offsetTop - 40);
}

function heightOnScreen(element) {
  const box = element.getBoundingClientRect();
  return Math.min(box.bottom, innerHeight) - Math.max(box.top, 0);
}

// The keys step the section that has the focus, while its controls are in sight; or else the one
// that fills most of the screen.
function sectionForKeys() {
  const focused = document.activeElement.closest("section");
  if (focused && heightOnScreen(focused.querySelector(".controls")) > 0) {
    if (heightOnScreen(focused) > Math.min(150, innerHeight / 4)) return focused;
  }
  return sections.reduce((a, b) => (heightOnScreen(b) > heightOnScreen(a) ? b : a));
}

for (const section of sections) {
  const slider = section.querySelector("input");
  slider.addEventListener("input", () => move(section, 0));
  section.querySelector(".back").addEventListener("click", () => move(section, -1));
  section.querySelector(".next").addEventListener("click", () => move(section, 1));
}
addEventListener("pageshow", () => sections.forEach((section) => move(section, 0)));

addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  move(sectionForKeys(), by);
});

// In a notebook, the frame around this page takes the height of the step.
if (window.frameElement) {
  document.body.classList.add("framed");
  const fit = () => (frameElement.style.height = `${document.body.offsetHeight + 2}px`);
  new ResizeObserver(fit).observe(document.body);
}
