// Tells the app's own frames and scripts from those of other sites.

// The browser does not report an error whose event was cancelled, and never says which frame threw one.
if (window !== top && location.protocol.startsWith("http") && !new RegExp(SITE_ORIGINS).test(location.origin)) {
  for (const name of ["error", "unhandledrejection"]) addEventListener(name, (event) => event.preventDefault());
}

// Returns the origins that the page is built from. Advertisements, statistics and widgets come as
// async scripts, which includes all that another script has added.
function sourceOrigins() {
  const parts = [...document.querySelectorAll("script[src], link[rel=stylesheet], link[rel=modulepreload]")];
  const needed = parts.filter((part) => !part.async || part.type === "module");
  return [...new Set(needed.map((part) => /^https?:\/\/[^/]+/.exec(part.src || part.href)?.[0]).filter(Boolean))];
}
