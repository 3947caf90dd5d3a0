// Accuracy against stream length: a curve for each choice of the other keys that change results.

class LengthPlot {
  /** `lengths` are the axes that set a stream length, and `numeric` all that change output bits. */
  constructor({lengths, numeric, y, choose}) {
    set(this, {numeric, y, choose, x: lengths[0], figure: new Figure('length-curves', null, 340)});
    const redraw = (change) => set(this, change).draw();
    const controls = make(
        'div.controls',
        lengths.length > 1 &&
            choice(
                'length', 'Along', lengths.map(({title}) => title), 0,
                (index) => redraw({x: lengths[index]})),
        checkbox('zoom', 'Only the top 5 points of the scale', (zoomed) => redraw({zoomed})));
    this.element = section(
        'lengths', `${y.title} against stream length`,
        y.key === 'accuracy' &&
            note('Bars are 95 % intervals, and a dashed line is the float network.'),
        controls, this.figure.element);
  }

  setRows(rows) {
    this.rows = rows.filter((row) => this.y.value(row) != null);
    this.draw();
  }

  /** The best first. Those past the last colour are grey, and have no name and no bars. */
  curves() {
    const {x, y} = this;
    const networks = new Set(this.rows.map((row) => row.network));
    const others = this.numeric.filter((each) => each !== x);
    const name = (row) => [...(networks.size > 1 ? [row.network] : []),
                           ...others.map((each) => `${each.key}=${each.value(row)}`)]
                              .join(', ');
    const mean = (rows) => sum(rows.map(y.value)) / rows.length;
    // Rows that differ only in structure share one result, so the first stands for all.
    const curves =
        grouped(this.rows, name).map((rows) => grouped(rows, x.value).map(([first]) => first));
    return curves.sort((a, b) => mean(b) - mean(a)).map((rows, index) => {
      const colour = kPalette[index];
      const point = (row) => {
        const ends = colour && {low: row.figures.accuracy_low, high: row.figures.accuracy_high};
        return {x: x.value(row), y: y.value(row), row, ...ends};
      };
      return {
        data: rows.map(point).sort((a, b) => a.x - b.x),
        label: colour && name(rows[0]),
        backgroundColor: colour ?? kGrey,
        borderColor: colour ?? kGrey,
        borderWidth: colour ? 2 : 1,
        pointRadius: colour ? 3.5 : 2,
        showLine: true,
      };
    });
  }

  draw() {
    const {x, y, rows} = this;
    const scales = {x: measureAxis(x, rows), y: measureAxis(y, rows)};
    const ends = [Math.min(...x.values), Math.max(...x.values)];
    const floats = new Set(rows.map((row) => row.figures.float_accuracy).filter(Boolean));
    const level = (share) =>
        guideLine(ends.map((end) => ({x: end, y: share})), {borderDash: [5, 4]});
    const top =
        rows.reduce((most, row) => Math.max(most, row.figures.accuracy_high ?? y.value(row)), 0);
    scales.y.suggestedMax = top;
    if (this.zoomed) set(scales.y, {min: top - 0.05, max: top});
    this.figure.draw({
      type: 'scatter',
      data: {datasets: [...this.curves(), ...[...floats].map(level)]},
      options: {...pointOptions(x, y, this.choose), scales},
      plugins: [kErrorBars],
    });
  }
}
