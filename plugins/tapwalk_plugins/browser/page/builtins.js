// Keeps the language's built-ins as they were before the page's scripts ran, which may replace them.

const {
  Array, Boolean, CSS, ClipboardEvent, DataTransfer, Event, JSON, Map, Math, MouseEvent, Number, Object, PointerEvent, Reflect, RegExp,
  Set, String, URL, getComputedStyle, performance, scrollBy, scrollTo,
} = window;
const { defineProperty, deleteProperty, getOwnPropertyDescriptor } = Reflect;

// The absence of `toJSON` is kept too, because that changes what JSON.stringify writes.
const ORIGINALS = [Array, JSON, Math, Object, ...[Array, Map, Object, RegExp, Set, String].map((type) => type.prototype)]
  .flatMap((owner) => [...Object.getOwnPropertyNames(owner), "toJSON"].map((name) => ({ owner, name, original: getOwnPropertyDescriptor(owner, name) })))
  .filter(({ name, original }) => name === "toJSON" || typeof original.value === "function");

const install = (owner, name, descriptor) => (descriptor ? defineProperty(owner, name, descriptor) : deleteProperty(owner, name));

// Returns a function that runs `work` with the original methods in place, and then puts the page's
// own back. So `work` must send no event to the page. The loops here can rely on no method.
const shielded = (work) => (...given) => {
  const replaced = [];
  for (let i = 0; i < ORIGINALS.length; i++) {
    const { owner, name, original } = ORIGINALS[i];
    if (owner[name] === original?.value) continue;
    replaced[replaced.length] = { owner, name, own: getOwnPropertyDescriptor(owner, name) };
    install(owner, name, original);
  }
  try {
    return work(...given);
  } finally {
    for (let i = 0; i < replaced.length; i++) install(replaced[i].owner, replaced[i].name, replaced[i].own);
  }
};
