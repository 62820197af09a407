// The login's cookie is sent only to the pages' own path, so the daemon cannot lead a browser there.
// Unlike a cookie, local storage is not shared with other ports.
const root = localStorage.getItem("root");
if (root?.startsWith("/ui/") && !location.pathname.startsWith(root)) location.replace(root);
