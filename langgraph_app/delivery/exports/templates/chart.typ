// A bar or line chart. chart.py makes the data, with lengths and heights as shares of the plot.

#import "common.typ": *

#let width = 440pt
#let gap = 7pt
// Distinct in each common kind of colour blindness, and dark enough for text.
#let colours = (accent, rgb("#c2500f"), rgb("#3d3d3d"), rgb("#a8468f"))

#set page(width: width + 28pt, height: auto, margin: 14pt, fill: white)
#set text(9.5pt, ink, font: sans("und"), dir: if data.right_to_left { rtl } else { ltr })
#set par(leading: 0.5em)

// Text in a box of its own width, wrapped if it is wider than `most`.
#let label-box(body, most, side: start) = {
  let width = calc.min(measure(body).width + 0.1pt, most)
  box(width: width, align(side, breaking(most, body)))
}

#let widest(boxes) = calc.max(0pt, ..boxes.map(body => measure(body).width))

// A figure keeps its sign in front in a right-to-left chart too.
#let number(figure) = text(dir: ltr, figure.replace(regex("^-"), "−"))

#let bar-chart(bars) = {
  let labels = bars.map(bar => label-box([#bar.label], 0.38 * width, side: end))
  let figures = bars.map(bar => label-box(strong(number(bar.figure)), 0.2 * width))
  // Each figure stands at the tip of its bar, so both sides of zero may need room for one.
  let room(negative) = {
    let own = bars.zip(figures).filter(((bar, _)) => (bar.length < 0) == negative)
    if own == () { 0pt } else { widest(own.map(array.last)) + gap }
  }
  let scale = width - widest(labels) - gap - room(true) - room(false)
  let before-zero = room(true) - scale * calc.min(0, ..bars.map(bar => bar.length))
  let drawn(bar, figure) = {
    let colour = colours.at(if bar.length < 0 { 1 } else { 0 })
    let parts = (rect(width: calc.abs(bar.length) * scale, height: 15pt, fill: colour), figure)
    grid(columns: 2, gutter: gap - 2pt, ..if bar.length < 0 { parts.rev() } else { parts })
  }
  grid(
    columns: (widest(labels) + gap, before-zero, 1fr),
    align: (end + horizon, end + horizon, start + horizon),
    inset: (y: 3.5pt),
    grid.vline(x: 2, stroke: 0.7pt + ink),
    ..for (bar, label, figure) in bars.zip(labels, figures) {
      let sides = (none, drawn(bar, figure))
      (stack(dir: text.dir, label, h(gap)), ..if bar.length < 0 { sides.rev() } else { sides })
    },
  )
}

// Moves boxes apart as little as it can. Each is (wanted centre, height), from the top down.
#let spread(boxes, limit) = {
  let (tops, free) = ((), -gap)
  for (centre, height) in boxes {
    tops.push(calc.max(free, centre - height / 2))
    free = tops.last() + height + gap
  }
  for n in range(boxes.len()).rev() {
    tops.at(n) = calc.min(tops.at(n), limit - boxes.at(n).last())
    limit = tops.at(n) - gap
  }
  tops
}

// Time runs from the left in every language.
#let line-chart(lines, ticks, labels) = {
  let marks = ticks.map(tick => label-box(text(soft, number(tick.figure)), 0.2 * width))
  let names = labels.map(label => label-box(text(soft, label), 70pt, side: center))
  let ends = lines.zip(colours).map(((series, colour)) => {
    let words = (series.name, strong(number(series.figure)))
    let body = if series.name == "" { words.last() } else { words.join(linebreak()) }
    let last = series.heights.rev().find(share => share != none)
    (share: last, body: label-box(text(colour, body), 0.24 * width, side: left))
  })
  let height = calc.max(190pt, ends.map(end => measure(end.body).height + gap).sum())
  let x0 = calc.max(widest(marks) + gap, measure(names.first()).width / 2)
  let x1 = width - calc.max(widest(ends.map(end => end.body)) + gap, widest(names) / 2)
  let x(n) = x0 + (x1 - x0) * n / (labels.len() - 1)
  let y(share) = height * (1 - share)
  let put(dx, dy, body) = place(top + left, dx: dx, dy: dy, body)
  let step = calc.ceil((widest(names) + 1.5 * gap) / (x(1) - x(0)))
  let named = range(labels.len() - 1, -1, step: -step)
  let depth = calc.max(..named.map(n => measure(names.at(n)).height))

  block(width: width, height: height + 1.5 * gap + depth, above: 22pt, {
    for (tick, mark) in ticks.zip(marks) {
      let (size, stroke) = (measure(mark), if tick.zero { 0.7pt + ink } else { 0.5pt + rule })
      put(x0, y(tick.height), line(length: x1 - x0, stroke: stroke))
      put(x0 - gap - size.width, y(tick.height) - size.height / 2, mark)
    }
    for n in named {
      put(x(n), height, line(angle: 90deg, length: 4pt, stroke: 0.5pt + soft))
      put(x(n) - measure(names.at(n)).width / 2, height + 1.5 * gap, names.at(n))
    }
    for (series, colour) in lines.zip(colours) {
      let points = series.heights.enumerate().map(((n, share)) => if share != none {
        (x(n), y(share))
      })
      for run in points.split(none).filter(run => run != ()) {
        let stroke = (paint: colour, thickness: 2pt, join: "round", cap: "round")
        put(0pt, 0pt, curve(stroke: stroke, curve.move(run.first()), ..run.map(curve.line)))
        for (dx, dy) in if labels.len() <= 16 { run } else { (run.last(),) } {
          put(dx - 2.4pt, dy - 2.4pt, circle(radius: 2.4pt, fill: colour))
        }
      }
    }
    let ends = ends.sorted(key: end => -end.share)
    let boxes = ends.map(end => (y(end.share), measure(end.body).height))
    for (end, dy) in ends.zip(spread(boxes, height + gap / 2)) { put(x1 + gap, dy, end.body) }
  })
}

#if data.title != "" {
  block(below: 14pt, text(13pt, weight: 700, breaking(width, data.title)))
}
#context if "bars" in data {
  bar-chart(data.bars)
} else {
  line-chart(data.lines, data.ticks, data.labels)
}
