// The plots. A mark's `customdata`, and a label's `name`, say what a click on it opens.
"use strict";

const isTouch = matchMedia("(hover: none)").matches;

// Plotly can tell of clicks on labels, but they would then hide the tooltips beneath them.
function labelAt(plot, { clientX: x, clientY: y }) {
  const label = findAll(".annotation", plot).find((one) => {
    const { left, right, top, bottom } = one.getBoundingClientRect();
    return x >= left && x <= right && y >= top && y <= bottom;
  });
  return label && plot.layout.annotations[label.dataset.index].name;
}

function listenTo(plot) {
  const open = (link) => link && follow(link);
  plot.on("plotly_click", ({ event, points }) => open(labelAt(plot, event) ?? points[0].customdata));
  plot.addEventListener("click", (event) => open(labelAt(plot, event)));
  // Plotly would take a swipe for a zoom. Kept from touches, it still gets a tap as a click.
  plot.addEventListener("touchstart", (event) => event.stopPropagation(), { capture: true, passive: true });
}

function setUpPlot(figure, layouts) {
  const plot = find(".plot", figure);
  let drawnWidth = 0;
  const draw = async () => {
    const width = plot.clientWidth;
    if (!width || width === drawnWidth) return;
    const first = !drawnWidth;
    drawnWidth = width;
    // A layout can be stretched a little, but squeezing it would make its labels overlap.
    const chart = layouts.findLast(({ layout }) => !(layout.width > width)) ?? layouts[0];
    find("figcaption p", figure).textContent = chart.note;
    const layout = { ...chart.layout, width: Math.min(width, 1.2 * (chart.layout.width ?? width)) };
    const zooms = !chart.layout.yaxis.fixedrange;
    await Plotly.react(plot, chart.data, layout, {
      displaylogo: false,
      showSendToCloud: false,
      displayModeBar: zooms && (isTouch || "hover"),
    });
    if (first) listenTo(plot);
  };
  // The observer is called once at the start. Drawing inside it would resize what it observes.
  new ResizeObserver(() => setTimeout(draw)).observe(plot);
  matchMedia("print").addEventListener("change", draw);
}

function setUpPlots() {
  for (const [name, layouts] of Object.entries(JSON.parse(find("#chart-data").textContent))) {
    setUpPlot(find(`#${name}`), layouts);
  }
}
