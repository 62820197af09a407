// Shows the pictures of a finding's steps one at a time, as large as the window allows.
(() => {
  const viewer = document.getElementById("viewer");
  let stills = [];
  let place = 0;

  function show(next) {
    place = Math.min(Math.max(next, 0), stills.length - 1);
    const step = stills[place].parentElement;
    const number = step.matches(".ending") ? "" : `${[...step.parentElement.children].indexOf(step) + 1}. `;
    viewer.querySelector("p").textContent = number + step.firstChild.textContent;
    const picture = document.createElement("div");
    picture.className = "still";
    picture.style.setProperty("--shape", stills[place].style.aspectRatio);
    picture.append(...stills[place].cloneNode(true).children);
    viewer.lastElementChild.replaceChildren(picture);
  }

  addEventListener("click", ({ target }) => {
    const still = target.closest(".film .still");
    if (still) {
      stills = [...still.closest(".film").querySelectorAll(".still")];
      show(stills.indexOf(still));
      viewer.showModal();
    } else if (target === viewer || target.dataset.step === "0") viewer.close();
    else if (target.dataset.step) show(place + Number(target.dataset.step));
  });
  viewer.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by) show(place + by);
    event.stopPropagation(); // or Escape would close the map's screen too
  });
})();
