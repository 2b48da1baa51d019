// Starts the page, and sends each click on a link to its place.
"use strict";

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-link], [data-family], nav a");
  if (!link) return;
  event.preventDefault(); // The "#" of a link would replace the choices in the address.
  if (link.dataset.family) showInTable({ "is.family": link.dataset.family });
  else if (!link.dataset.link) find(link.hash).scrollIntoView();
  else if (event.target.matches("a") || getSelection().isCollapsed) follow(link.dataset.link);
});

setUpTable();
setUpTakeaway();
setUpPanel();
// Plotly comes last in the file, so that the rest of the page does not wait for it.
addEventListener("DOMContentLoaded", () => {
  setUpPlots();
  if (String(withoutPanel(chosen()))) find("#list").scrollIntoView();
});
