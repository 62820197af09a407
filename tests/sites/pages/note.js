// Tells the test's server what happened, before the page goes on.
function note(what) {
  const request = new XMLHttpRequest();
  request.open("GET", "/note?what=" + encodeURIComponent(what), false);
  request.send();
}
