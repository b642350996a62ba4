// What the pages need from the browser. Streamlit calls this whenever the visitor's choices change.

const DOWNLOAD = '[class*="st-key-download-"] button';
const DELIVERY = '[class*="st-key-delivery-"] button:not([data-taken])';

export default function ({ data, setStateValue }) {
  if (!window.testsize) {
    window.testsize = {};
    downloadWhatWasTyped();
    new MutationObserver(takeDelivery).observe(document.body, { childList: true, subtree: true });
  }
  const name = `testsize ${data.release}`;
  if (window.testsize.visit === data.visit) {
    sessionStorage.setItem(name, data.values);
    return;
  }
  window.testsize.visit = data.visit;
  const kept = sessionStorage.getItem(name);
  if (kept && kept !== "{}") setStateValue("restored", kept);
}

// Leaving an input redraws the page, which can move a button before it is released. So the press itself counts.
function downloadWhatWasTyped() {
  let pressed = null;
  document.addEventListener("mousedown", (event) => {
    pressed = event.button === 0 && document.activeElement.matches("input") ? event.target.closest(DOWNLOAD) : null;
    if (pressed) setTimeout(() => pressed?.click());
  }, true);
  document.addEventListener("click", (event) => {
    if (!event.isTrusted) return;
    if (event.detail && pressed?.contains(event.target)) event.stopPropagation();
  }, true);
}

// The server answers a download's button with a hidden one that holds the file.
function takeDelivery() {
  const button = document.querySelector(DELIVERY);
  if (!button) return;
  button.dataset.taken = "";
  button.click();
}
